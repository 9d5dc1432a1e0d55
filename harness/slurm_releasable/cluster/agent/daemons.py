"""Start and stop daemons. Their pid files let a later agent take over from this one."""

import contextlib
import os
import socket
import subprocess
import threading
import time
from pathlib import Path
from typing import Any

from . import pace
from .commands import as_user

_children: dict[str, subprocess.Popen[bytes]] = {}


def start(
    argv: list[str], user: str | None, environment: dict[str, str], pid_file: str, output: str
) -> None:
    with Path(output).open("ab") as stream:
        process = subprocess.Popen(
            argv,
            stdin=subprocess.DEVNULL,
            stdout=stream,
            stderr=stream,
            cwd=Path(output).parent,
            **as_user(user, environment),
        )
    Path(pid_file).write_text(str(process.pid))
    _children[pid_file] = process
    threading.Thread(target=process.wait, daemon=True).start()


def _live_pid(pid_file: str) -> int | None:
    try:
        pid = int(Path(pid_file).read_text())
        # The leading thread can be a zombie while others still hold the daemon's port.
        leader = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    except (OSError, ValueError):
        return None
    return None if leader[0] == "Z" and leader[17] == "1" else pid


def state(pid_file: str) -> dict[str, Any]:
    """`pid` while it runs. `status` once it has ended, if this agent started it."""
    child = _children.get(pid_file)
    return {"pid": _live_pid(pid_file), "status": child.returncode if child else None}


def stop(pid_file: str, signal: int, timeout: float) -> bool:
    """Whether it ended in time."""
    if pid := _live_pid(pid_file):
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, signal)
    deadline = time.monotonic() + timeout
    while _live_pid(pid_file):
        if time.monotonic() > deadline:
            return False
        pace.pause(0.02)
    Path(pid_file).unlink(missing_ok=True)
    return True


def listens(address: int | str, pid_file: str, timeout: float) -> bool:
    """Wait until the daemon accepts on that loopback port or socket file; False if it dies."""
    family = socket.AF_INET if isinstance(address, int) else socket.AF_UNIX
    deadline = time.monotonic() + timeout
    while _live_pid(pid_file) and time.monotonic() < deadline:
        with socket.socket(family) as probe:
            if not probe.connect_ex(
                ("127.0.0.1", address) if isinstance(address, int) else address
            ):
                return True
        pace.pause(0.02)
    return False
