"""Listen on a loopback port and never answer, so that slurmctld finds no node to be down."""

import signal
import socket
import sys

if __name__ == "__main__":
    with socket.create_server(("127.0.0.1", int(sys.argv[1])), backlog=4096):
        signal.pause()
