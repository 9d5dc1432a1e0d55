"""The harness's one long-lived process on each host.

`connection.py` sends this package to the host and runs it there, so it may import only the
standard library and, relatively, itself.
"""
