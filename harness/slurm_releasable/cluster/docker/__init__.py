"""The Docker back end: an unprivileged container for each host, on an internal network."""
