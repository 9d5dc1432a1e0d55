"""Start, reach, break and stop a real Slurm. `base.Cluster` is what every back end offers."""
