"""`abaqus suspend|resume|terminate job=NAME` for the stand-in solver, run in the job's folder.

`abaqus licensing lmstat` asks the stand-in server.
"""

import socket
import sys

from stand_ins import lmutil

_ANSWER_SECONDS = 20


def main() -> None:
    if sys.argv[1:2] == ["licensing"]:
        del sys.argv[1]
        lmutil.main()
        return
    orders = [word for word in sys.argv[1:] if word in ("suspend", "resume", "terminate")]
    jobs = [word.removeprefix("job=") for word in sys.argv[1:] if word.startswith("job=")]
    if len(orders) != 1 or len(jobs) != 1:
        sys.exit("usage: abaqus suspend|resume|terminate job=NAME")
    try:
        with open(f"{jobs[0]}.cid") as contact:
            host, port = contact.read().split()[:2]
    except (OSError, ValueError):
        sys.exit(f"abaqus: no job {jobs[0]} runs in this folder")
    try:
        with socket.create_connection((host, int(port)), _ANSWER_SECONDS) as solver:
            solver.sendall(orders[0].encode())
            answer = solver.recv(256).decode()
    except OSError as error:
        # As with the real one, a stopped process cannot take an order.
        sys.exit(f"abaqus: job {jobs[0]} does not answer: {error}")
    if answer != "done":
        sys.exit(f"abaqus: {answer}")
