"""Join this process's input and output to a command in a cluster."""

import contextlib
import os
import shutil
import sys
import termios
import threading
import tty
from collections.abc import Iterator, Sequence

from slurm_releasable.cluster.connection import Process
from slurm_releasable.cluster.hosts import Hosts
from slurm_releasable.errors import SetupError


@contextlib.contextmanager
def _raw_terminal() -> Iterator[None]:
    saved = termios.tcgetattr(0)
    tty.setraw(0)
    try:
        yield
    finally:
        termios.tcsetattr(0, termios.TCSADRAIN, saved)


def _forward_input(process: Process) -> None:
    with contextlib.suppress(SetupError):
        with contextlib.suppress(OSError):
            while data := os.read(0, 65536):
                process.send(data)
        process.send(b"")


def run_attached(
    cluster: Hosts, argv: Sequence[str], host: str | None, user: str | None, terminal: bool
) -> int:
    """Its exit status."""
    started = threading.Event()

    def show(name: str, data: bytes) -> None:
        stream = sys.stdout if name == "stdout" else sys.stderr
        try:
            stream.buffer.write(data)
            stream.buffer.flush()
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
            started.wait()
            process.kill()

    columns, rows = shutil.get_terminal_size()
    with _raw_terminal() if terminal else contextlib.nullcontext():
        process = cluster.start(
            argv,
            show,
            host=host,
            user=user,
            environment={"TERM": os.environ.get("TERM", "dumb")},
            terminal=(rows, columns) if terminal else None,
        )
        started.set()
        # A background job that reads its terminal would be stopped.
        if terminal or not os.isatty(0) or os.tcgetpgrp(0) == os.getpgrp():
            threading.Thread(target=_forward_input, args=(process,), daemon=True).start()
        else:
            process.send(b"")
        return process.status.result() or 0
