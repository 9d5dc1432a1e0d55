"""Sample /proc for the processes of each job: the evidence that Slurm has no say in."""

import contextlib
import os
import re
import signal
import threading
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from . import pace

_PERIOD_SECONDS = 0.025
_STEP_TITLE = re.compile(rb"slurmstepd: \[(\d+)\.(\w+)")
_STEP_CGROUP = re.compile(r"^0::(/.*/step_\w+/user)\b", re.M)
_STEP_DAEMON = b"slurmstepd"
_PENDING_SIGNALS = re.compile(r"^(?:Sig|Shd)Pnd:\s*(\w+)", re.M)
_EXITING_OR_SIGNALED = 0x404  # PF_EXITING and PF_SIGNALED in the kernel's task flags


@dataclass
class _Process:
    stat: int
    job: int
    freezer: str | None = None
    """Its step's cgroup.freeze, or empty if it has none. None until it is the user's program."""


def _status(stat: int) -> tuple[bytes, list[bytes]]:
    """The name, and the fields from the state on."""
    head, _, rest = os.pread(stat, 256, 0).rpartition(b") ")
    return head.partition(b"(")[2], rest.split(None, 7)


def _signal_is_pending(pid: int, number: int) -> bool:
    masks = _PENDING_SIGNALS.findall(Path(f"/proc/{pid}/status").read_text(errors="replace"))
    return any(int(mask, 16) >> number - 1 & 1 for mask in masks)


def _is_frozen(pid: int, process: _Process) -> bool:
    """proctrack/cgroup freezes a step, and a frozen process looks as if it slept."""
    if process.freezer is None:
        step = _STEP_CGROUP.search(Path(f"/proc/{pid}/cgroup").read_text())
        process.freezer = f"/sys/fs/cgroup{step[1]}/cgroup.freeze" if step else ""
    if not process.freezer:
        return False
    try:
        freezer = os.open(process.freezer, os.O_RDONLY)
    except FileNotFoundError:  # as for a cluster that runs inside a real job
        return False
    try:
        return os.read(freezer, 1) == b"1"
    finally:
        os.close(freezer)


class JobProcesses:
    """A job's processes are the descendants of its slurmstepd, as for proctrack/linuxproc."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._seen: set[str] = set()
        self._processes: dict[int, _Process] = {}
        self._changes: list[dict[str, Any]] = []
        self._jobs: dict[int, list[int]] = {}
        self._sampled = 0.0
        self._mark = ""

    def changes(self, mark: str) -> dict[str, Any]:
        """Each change since the last call: jobs' [running, stopped] counts, and when it was seen.

        `before` is when the sample before it began, so the old state is known to have lasted
        until then. With a `mark`, only steps with that text in an open file's path count.
        """
        with self._lock:
            if not self._sampled:
                self._mark = mark
                threading.Thread(target=self._sample_for_ever, daemon=True).start()
            self._sample()
            changes, self._changes = self._changes, []
            return {"time": self._sampled, "changes": changes}

    def _sample_for_ever(self) -> None:
        while True:
            pace.pause(_PERIOD_SECONDS)
            with self._lock:
                self._sample()

    def _sample(self) -> None:
        began = time.time()
        names = set(os.listdir("/proc"))  # noqa: PTH208 - Path objects would triple the cost
        new = sorted(int(name) for name in names - self._seen if name.isdigit())
        self._seen = names
        for pid in new:
            self._adopt(pid)
        jobs: dict[int, list[int]] = {}
        for pid, process in list(self._processes.items()):
            try:
                stopped = self._is_stopped(pid, process)
            except OSError:
                os.close(self._processes.pop(pid).stat)
                continue
            if stopped is not None:
                jobs.setdefault(process.job, [0, 0])[stopped] += 1
        if jobs != self._jobs:
            self._changes.append({"before": self._sampled, "time": time.time(), "jobs": jobs})
            self._jobs = jobs
        self._sampled = began

    def _adopt(self, pid: int) -> None:
        with contextlib.suppress(OSError):
            stat = os.open(f"/proc/{pid}/stat", os.O_RDONLY)
            try:
                parent = int(_status(stat)[1][1])
                known = self._processes.get(parent)
                if job := known.job if known else self._job_of_step(parent):
                    self._processes[pid] = _Process(stat, job)
            finally:
                if pid not in self._processes:
                    os.close(stat)

    def _job_of_step(self, pid: int) -> int | None:
        title = _STEP_TITLE.match(Path(f"/proc/{pid}/cmdline").read_bytes())
        if not title or title[2] == b"extern":
            return None
        open_files = (os.path.realpath(each) for each in Path(f"/proc/{pid}/fd").iterdir())
        ours = not self._mark or any(self._mark in path for path in open_files)
        return int(title[1]) if ours else None

    @staticmethod
    def _is_stopped(pid: int, process: _Process) -> bool | None:
        """None for what is not, or no longer, the user's program."""
        # First, since a step that is killed is thawed after that.
        was_frozen = _is_frozen(pid, process) if process.freezer else None
        name, fields = _status(process.stat)
        state = fields[0]
        if name == _STEP_DAEMON or state in b"ZX" or int(fields[6]) & _EXITING_OR_SIGNALED:
            return None
        if state in b"RD":  # it may be awake only to act on a signal
            if _signal_is_pending(pid, signal.SIGKILL):
                return None
            if _signal_is_pending(pid, signal.SIGSTOP):
                return True
        return state in b"Tt" or (_is_frozen(pid, process) if was_frozen is None else was_frozen)
