"""The harness's end of one virtual machine."""

import contextlib
import json
import os
import socket
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Self

from slurm_releasable import bundled
from slurm_releasable.cluster.connection import Connection, over_socket
from slurm_releasable.cluster.vm import inventory
from slurm_releasable.cluster.vm.qemu import SWAP_MEGABYTES, Qemu
from slurm_releasable.cluster.vm.relay import CONSOLE, KEPT, SOCKET, SWAP
from slurm_releasable.errors import SetupError

ANSWER_SECONDS = 120.0
_START = (
    "import sys; sys.path.insert(0, sys.argv[1]); "
    "from slurm_releasable.cluster.vm.relay import main; main(*sys.argv[2:])"
)


@contextlib.contextmanager
def _address(folder: Path) -> Iterator[str]:
    """A socket's path must be short, which the folder's need not be."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        yield f"/proc/self/fd/{descriptor}/{SOCKET}"
    finally:
        os.close(descriptor)


class Machine:
    def __init__(self, folder: Path, relay: subprocess.Popen[bytes] | None = None) -> None:
        """Without a `relay`, it is a machine that another process has started."""
        self.folder = folder
        self._relay = relay

    @classmethod
    def start(cls, qemu: Qemu, guest: Path) -> Self:
        """Returns at once. Orders wait until it has booted."""
        qemu.check_memory()
        folder, lock = inventory.new_folder()
        with (
            os.fdopen(lock, "w") as pid_file,
            socket.socket(socket.AF_UNIX) as listener,
            _address(folder) as address,
            (folder / SWAP).open("wb") as swap,
            (folder / CONSOLE).open("ab") as console,
        ):
            swap.truncate(SWAP_MEGABYTES << 20)
            listener.bind(address)
            listener.listen()
            start = [sys.executable, "-I", "-S", "-c", _START, str(bundled.PACKAGE.parent)]
            relay = subprocess.Popen(
                [*start, str(listener.fileno()), *qemu.command(guest)],
                cwd=folder,
                stdin=subprocess.PIPE,
                stdout=console,
                stderr=console,
                pass_fds=[lock, listener.fileno()],
                start_new_session=True,
            )
            pid_file.write(str(relay.pid))
        return cls(folder, relay)

    def tell(self, *order: object, data: bytes = b"") -> None:
        """Give one of the orders that `guest/main.py` lists."""
        with self._connect() as channel, channel.makefile("rb") as answers:
            channel.settimeout(ANSWER_SECONDS)
            try:
                channel.sendall(json.dumps(order).encode() + b"\n" + data)
                answer = answers.readline().decode(errors="replace")
            except TimeoutError:
                raise SetupError(f"the guest gave no answer in {ANSWER_SECONDS:g} s") from None
            except OSError:
                answer = ""
        if answer != "\n":
            raise SetupError(f"in the guest: {answer.strip()}" if answer else "qemu has ended")

    def agent(self, host: str, slowness: int = 1) -> Connection:
        order = json.dumps(["join", host, slowness]).encode() + b"\n"
        return over_socket(host, self._connect(), order)

    def console(self) -> str:
        """What the kernel and qemu have printed."""
        try:
            return (self.folder / CONSOLE).read_text(errors="replace")
        except OSError:
            return ""

    def keep(self) -> None:
        """Let it outlive this process."""
        (self.folder / KEPT).touch()

    def stop(self) -> None:
        """Return once its processes and files have gone, unless it is kept."""
        assert self._relay and self._relay.stdin
        self._relay.stdin.close()
        if not (self.folder / KEPT).exists():
            self._relay.wait()
            inventory.remove(self.folder)  # if the relay was killed

    def _connect(self) -> socket.socket:
        channel = socket.socket(socket.AF_UNIX)
        try:
            with _address(self.folder) as address:
                channel.connect(address)
        except OSError:
            channel.close()
            raise SetupError("qemu has ended") from None
        return channel
