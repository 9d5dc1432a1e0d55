"""Read Slurm's files and command output, and the plugin's records."""
