"""The process that owns all of one local cluster, and removes it when its input closes.

It runs apart from the harness, so that it outlives a kill. It imports only the standard library.
"""
