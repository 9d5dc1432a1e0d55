"""Reach a cluster's hosts: run commands, read and write files."""

import base64
import shlex
import socket
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from typing import TypeVar

from slurm_releasable.cluster.connection import Connection, OnOutput, Process
from slurm_releasable.cluster.layout import Layout
from slurm_releasable.cluster.spec import ClusterSpec, File
from slurm_releasable.errors import SetupError

_MOST_OUTPUT_BYTES = 256 * 1024 * 1024
Item = TypeVar("Item")


@dataclass(frozen=True)
class Result:
    """`status` is None if the command was killed at its timeout."""

    status: int | None
    stdout: str
    stderr: str

    @property
    def output(self) -> str:
        return self.stdout + self.stderr


def side_by_side(work: Callable[[Item], object], items: Iterable[Item]) -> None:
    """Do all, wait for all, then raise the first failure."""
    with ThreadPoolExecutor(16) as pool:
        futures = [pool.submit(work, item) for item in items]
        wait(futures)  # inside the block, so that Ctrl-C too lets the work end first
    for future in futures:
        future.result()


class Hosts:
    """Wherever a method takes a `host`, a node's name will do, and None is the controller."""

    def __init__(self, spec: ClusterSpec, layout: Layout) -> None:
        self.spec = spec
        self.layout = layout
        self._connections: dict[str, Connection] = {}

    def agent(self, host: str | None = None) -> Connection:
        name = self.spec.host_of(host)
        if name not in self._connections:
            raise SetupError(f"the cluster's host {name} is not up")
        return self._connections[name]

    def disconnect(self) -> None:
        """Make every call under way fail at once. Any thread may call this."""
        for connection in list(self._connections.values()):
            connection.close()

    def localize(self, text: str) -> str:
        """A back end with another layout rewrites /shared and the like in scenarios' text here."""
        return text

    def account(self, user: str | None) -> str | None:
        """Who runs a command for that user. None is the agent's own user, normally root."""
        return user

    @property
    def base_environment(self) -> dict[str, str]:
        return {
            "PATH": f"{self.layout.tools}/bin:{self.layout.path}",
            "LANG": "C.UTF-8",
            "SLURM_CONF": f"{self.layout.conf}/slurm.conf",
        }

    @property
    def environment(self) -> dict[str, str]:
        return self.base_environment | self.spec.environment

    def start(
        self,
        command: str | Sequence[str],
        on_output: OnOutput,
        *,
        host: str | None = None,
        user: str | None = None,
        environment: Mapping[str, str] | None = None,
        folder: str | None = None,
        terminal: tuple[int, int] | None = None,
        timeout: float | None = None,
    ) -> Process:
        """Start a command, as root by default. A string is run by bash.

        `terminal` is the rows and columns of a terminal to run it on.
        """
        return self.agent(host).start(
            on_output,
            argv=["bash", "-c", command] if isinstance(command, str) else list(command),
            user=self.account(user),
            environment=self.environment | dict(environment or {}),
            folder=folder or self.layout.shared,
            terminal=terminal,
            timeout=timeout,
        )

    def run(
        self,
        command: str | Sequence[str],
        *,
        host: str | None = None,
        user: str | None = None,
        environment: Mapping[str, str] | None = None,
        folder: str | None = None,
        stdin: str | bytes = b"",
        timeout: float | None = 120,
        check: bool = False,
    ) -> Result:
        """Run a command to its end. With `check`, a failure is a SetupError."""
        output = {"stdout": bytearray(), "stderr": bytearray()}

        def collect(stream: str, data: bytes) -> None:
            if len(output[stream]) < _MOST_OUTPUT_BYTES:
                output[stream] += data

        process = self.start(
            command,
            collect,
            host=host,
            user=user,
            environment=environment,
            folder=folder,
            timeout=timeout,
        )
        if stdin:
            process.send(stdin.encode() if isinstance(stdin, str) else stdin)
        process.send(b"")
        status = process.status.result()
        result = Result(status, *(data.decode(errors="replace") for data in output.values()))
        if check and status != 0:
            shown = command if isinstance(command, str) else shlex.join(command)
            outcome = "timed out" if status is None else f"exited with {status}"
            raise SetupError(f"`{shown}` {outcome} on {self.spec.host_of(host)}:\n{result.output}")
        return result

    def open_terminal(
        self, command: str | Sequence[str], *, host: str | None = None, user: str | None = None
    ) -> tuple[Process, socket.socket]:
        """Run a command on a terminal whose other side is the socket, for pexpect."""
        ours, theirs = socket.socketpair()
        process = self.start(
            command,
            lambda _, data: ours.sendall(data),
            host=host,
            user=user,
            environment={"TERM": "dumb"},
            terminal=(24, 200),
        )
        process.bridge(ours)
        return process, theirs

    def write_files(self, files: Mapping[str, File], host: str | None = None) -> None:
        encoded = [
            {
                "path": path,
                "data": base64.b64encode(file.text.encode()).decode(),
                "mode": file.permissions,
                "owner": file.owner,
            }
            for path, file in files.items()
        ]
        self.agent(host).call("write_files", files=encoded)

    def read_from(
        self, offsets: Mapping[str, int], host: str | None = None
    ) -> dict[str, tuple[int, bytes]]:
        """For each file that exists: where reading began, and up to 8 MiB from there."""
        found = self.agent(host).call("read_files", offsets=dict(offsets))
        return {path: (got[0], base64.b64decode(got[1])) for path, got in found.items() if got}

    def read_file(self, path: str, host: str | None = None) -> str | None:
        """None if there is no such file."""
        data = bytearray()
        while found := self.read_from({path: len(data)}, host).get(path):
            data[found[0] :] = found[1]
            if not found[1]:
                return data.decode(errors="replace")
        return None
