"""Talk to the agent on one host over any pair of byte streams."""

import base64
import contextlib
import functools
import io
import itertools
import json
import socket
import threading
import zipfile
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from pathlib import Path
from typing import Any

from slurm_releasable.errors import SetupError

_BOOTSTRAP = """\
import os, sys
code = sys.stdin.buffer.read(int(sys.stdin.buffer.readline()))
archive = os.memfd_create("agent")
os.write(archive, code)
sys.path.insert(0, f"/proc/self/fd/{archive}")
from agent.server import serve
serve()
os._exit(0)
"""
AGENT_ARGUMENTS = ["-I", "-S", "-c", _BOOTSTRAP]
"""Run Python 3.11 or later with these, and give its input and output to a `Connection`."""

OnOutput = Callable[[str, bytes], None]
"""Gets "stdout" or "stderr", and the data."""


@functools.cache
def _agent_code() -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for path in sorted(Path(__file__).with_name("agent").glob("*.py")):
            archive.writestr(f"agent/{path.name}", path.read_bytes())
    return buffer.getvalue()


class Process:
    """A command that runs on a host."""

    def __init__(self, connection: "Connection", number: int, status: "Future[Any]") -> None:
        self._connection = connection
        self._number = number
        self.status: Future[int | None] = status
        """Its exit status, or None if it was killed at its timeout."""

    def send(self, data: bytes) -> None:
        """Write to its input. Empty data closes that."""
        self._connection.post(self._number, "input", {"data": base64.b64encode(data).decode()})

    def kill(self) -> None:
        self._connection.post(self._number, "kill", {})

    def bridge(self, end: socket.socket) -> None:
        """Feed it what arrives on a socket, and shut the socket when it exits."""

        def pump() -> None:
            with end, contextlib.suppress(OSError, SetupError):
                while data := end.recv(65536):
                    self.send(data)

        def hang_up(_: object) -> None:
            with contextlib.suppress(OSError):
                end.shutdown(socket.SHUT_WR)

        threading.Thread(target=pump, daemon=True).start()
        self.status.add_done_callback(hang_up)


class Connection:
    """Requests may come from any thread, and run side by side."""

    def __init__(
        self,
        host: str,
        write: Callable[[bytes], object],
        chunks: Iterable[bytes],
        close: Callable[[], object],
        greeting: bytes = b"",
    ) -> None:
        """The `greeting` makes the other end an agent. By default it is the agent's code."""
        self._host = host
        self._write = write
        self._close = close
        self._write_lock = threading.Lock()
        self._numbers = itertools.count(1)
        self._waiting: dict[int, tuple[Future[Any], OnOutput | None]] = {}
        self._closed = False
        self._stray_output = ""
        threading.Thread(target=self._read, args=(chunks,), daemon=True).start()
        self._send(greeting or b"%d\n%s" % (len(_agent_code()), _agent_code()))

    def call(self, operation: str, /, **arguments: object) -> Any:
        """Run one of the operations that `agent/server.py` lists."""
        return self._request(operation, arguments, None)[1].result()

    def start(self, on_output: OnOutput, **arguments: object) -> Process:
        return Process(self, *self._request("run", arguments, on_output))

    def post(self, number: int, operation: str, arguments: dict[str, Any]) -> None:
        request = {"id": number, "operation": operation, "arguments": arguments}
        self._send(json.dumps(request).encode() + b"\n")

    def close(self) -> None:
        """The agent exits, and calls under way fail at once."""
        with contextlib.suppress(OSError):
            self._close()

    def _lost(self) -> SetupError:
        return SetupError(f"lost the connection to {self._host}{self._stray_output[-2000:]}")

    def _send(self, data: bytes) -> None:
        try:
            with self._write_lock:
                self._write(data)
        except (OSError, ValueError):
            raise self._lost() from None

    def _request(
        self, operation: str, arguments: dict[str, Any], on_output: OnOutput | None
    ) -> tuple[int, "Future[Any]"]:
        number = next(self._numbers)
        answer: Future[Any] = Future()
        self._waiting[number] = answer, on_output
        if self._closed:
            raise self._lost()
        self.post(number, operation, arguments)
        return number, answer

    def _read(self, chunks: Iterable[bytes]) -> None:
        pending = bytearray()
        try:
            with contextlib.suppress(OSError):
                for chunk in chunks:
                    pending += chunk
                    if b"\n" in chunk:
                        *lines, pending = pending.split(b"\n")
                        for line in lines:
                            self._deliver(line)
        finally:
            self._closed = True
            for answer, _ in list(self._waiting.values()):
                answer.set_exception(self._lost())

    def _deliver(self, line: bytearray) -> None:
        if not line.startswith(b'{"id"'):
            self._stray_output += "\n" + line.decode(errors="replace")
            return
        message = json.loads(line)
        if "stream" in message:
            if on_output := self._waiting[message["id"]][1]:
                with contextlib.suppress(OSError):
                    on_output(message["stream"], base64.b64decode(message["data"]))
            return
        answer, _ = self._waiting.pop(message["id"])
        if "error" in message:
            answer.set_exception(SetupError(f"on {self._host}: {message['error']}"))
        else:
            answer.set_result(message["result"])


def over_socket(host: str, channel: socket.socket, greeting: bytes = b"") -> Connection:
    def chunks() -> Iterator[bytes]:
        with channel:
            while data := channel.recv(1 << 18):
                yield data

    close = functools.partial(channel.shutdown, socket.SHUT_RDWR)
    return Connection(host, channel.sendall, chunks(), close, greeting)
