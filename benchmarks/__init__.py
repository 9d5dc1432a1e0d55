"""The plugin beside stock Slurm, on real daemons. docs/performance.md gives the method."""
