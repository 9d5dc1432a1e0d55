"""Clusters from any Slurm build on this machine, with no Docker."""
