"""Stand-ins for a license server and a solver. They run in the cluster, on Python alone."""
