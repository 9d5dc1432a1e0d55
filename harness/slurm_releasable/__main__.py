"""Let `python -m slurm_releasable` stand in for the `releasable` command."""

from slurm_releasable.cli import main

main()
