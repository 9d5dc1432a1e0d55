"""Programs that run in the replay's container. They import only Python's standard library."""
