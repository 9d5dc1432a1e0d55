"""Find and end a cluster's own processes, and no others."""

import contextlib
import os
import signal
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

_KILL_SECONDS = 20.0


def _living() -> Iterator[tuple[int, str, int]]:
    """Each process's id, name and parent."""
    for folder in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            head, _, rest = (folder / "stat").read_text(errors="replace").rpartition(") ")
            fields = rest.split()
            # The leading thread can be a zombie while others still run.
            if fields and (fields[0] != "Z" or fields[17] != "1"):
                yield int(folder.name), head.partition("(")[2], int(fields[1])


def descendants(roots: Iterable[int]) -> list[int]:
    """Parents come before their children."""
    children: dict[int, list[int]] = {}
    for pid, _, parent in _living():
        children.setdefault(parent, []).append(pid)
    found = [pid for root in roots for pid in children.pop(root, [])]
    for pid in found:
        found += children.pop(pid, [])
    return found


def _steps_with_open(text: str) -> list[int]:
    """The slurmstepd processes that have that text in the path of an open file."""
    steps = []
    for pid, name, _ in _living():
        if name == "slurmstepd":
            with contextlib.suppress(OSError):
                files = (os.path.realpath(each) for each in Path(f"/proc/{pid}/fd").iterdir())
                if any(text in path for path in files):
                    steps.append(pid)
    return steps


def started_from(folder: Path) -> list[int]:
    """All of a cluster whose supervisor has gone. slurmstepd overwrites its environment."""
    setting = os.fsencode(f"SLURM_CONF={folder}/etc/slurm/slurm.conf")
    found = _steps_with_open(f"{folder}/")
    for pid, _, _ in _living():
        with contextlib.suppress(OSError):
            if setting in Path(f"/proc/{pid}/environ").read_bytes().split(b"\0"):
                found.append(pid)
    return found + descendants(found)


def _steps_logging_to(log: str) -> list[int]:
    return list(set(_steps_with_open(log)).intersection(descendants([os.getpid()])))


def _send(pids: list[int], number: int) -> None:
    for pid in pids:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.kill(pid, number)


def kill_all(find: Callable[[], list[int]]) -> None:
    """Until none is found, since one may fork as it is killed."""
    deadline = time.monotonic() + _KILL_SECONDS
    while (pids := find()) and time.monotonic() < deadline:
        _send(pids, signal.SIGKILL)
        time.sleep(0.01)


def crash_steps(log: str) -> None:
    """A step that runs would report its job's end, and one that dies first would let the kernel
    continue its stopped job. So stop them, kill their jobs from the leaves up, then kill them."""
    steps = _steps_logging_to(log)
    _send(steps, signal.SIGSTOP)
    kill_all(lambda: descendants(steps)[::-1])
    kill_all(lambda: _steps_logging_to(log))
