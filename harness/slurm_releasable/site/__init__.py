"""Commands for a live cluster. Nothing here may import docker, pytest or pexpect."""
