"""Load, run and check scenarios. docs/scenarios.md describes the files."""
