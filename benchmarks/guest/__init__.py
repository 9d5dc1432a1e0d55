"""Programs that the benchmarks run inside a cluster. They use only the standard library."""
