"""Read job traces, and play them on a real Slurm with a faster clock."""
