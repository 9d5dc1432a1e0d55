"""Play a job trace on a real Slurm with a faster clock."""
