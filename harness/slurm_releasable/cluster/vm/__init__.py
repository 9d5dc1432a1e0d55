"""Clusters in a virtual machine, which has a kernel of its own, with cgroup v2 and swap."""
