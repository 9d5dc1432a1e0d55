"""What runs in the virtual machine, as its first process.

`relay.py` sends it there, with the few modules that it imports.
"""
