"""What the stand-ins share: their folder, their history and the server's protocol."""

import json
import os
import socket
import time
from typing import Any

FOLDER = os.environ.get("STAND_IN_FOLDER", "/shared/.stand-ins")
# Grows by a byte whenever the server loses its checkouts.
RESTARTS = f"{FOLDER}/restarts"


def record(event: str, **fields: object) -> None:
    """Append to the one history. A single write keeps lines from different hosts apart."""
    line = json.dumps({"time": time.time(), "event": event, **fields}) + "\n"
    descriptor = os.open(f"{FOLDER}/history.jsonl", os.O_WRONLY | os.O_APPEND)
    try:
        os.write(descriptor, line.encode())
    finally:
        os.close(descriptor)


class Client:
    """One JSON line each way. Checkouts last as long as the connection, as with FlexNet."""

    def __init__(self, server: str | None = None, timeout: float | None = None) -> None:
        port, _, host = (server or os.environ["STAND_IN_SERVER"]).partition("@")
        self._socket = socket.socket()
        self._socket.settimeout(timeout)
        self._socket.connect((host.encode(), int(port or 27000)))
        self._answers = self._socket.makefile("rb")

    def ask(self, request: str, **fields: object) -> dict[str, Any]:
        """Raises OSError if the server is gone or silent."""
        self._socket.sendall(json.dumps({"request": request, **fields}).encode() + b"\n")
        line = self._answers.readline()
        if not line:
            raise ConnectionResetError("the license server closed the connection")
        answer: dict[str, Any] = json.loads(line)
        return answer

    def close(self) -> None:
        self._answers.close()
        self._socket.close()
