"""Let a stopped slurmctld run its schedulers, stop it again, and print what sdiag says.

Usage: turn.py PID CYCLE..., where a cycle is `main` or `backfill`.
"""

import contextlib
import faulthandler
import json
import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

_STUCK_SECONDS = 600
_THREADS = {"main": "sched_agent", "backfill": "bckfl"}
_FIELDS = {
    "main": ("Total cycles", "Mean cycle", "Mean depth cycle"),
    "backfill": ("Total cycles", "Mean cycle", "Depth Mean"),
}


def _run(*command: str) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def _is_busy(pid: int) -> bool:
    for thread in Path(f"/proc/{pid}/task").iterdir():
        with contextlib.suppress(OSError):
            if (thread / "stat").read_text().rpartition(")")[2].split()[0] in "RD":
                return True
    return False


def _cpu_nanoseconds(pid: int) -> dict[str, int]:
    """By thread name. Unlike sdiag's times, these do not grow when the machine is busy."""
    times = {}
    for thread in Path(f"/proc/{pid}/task").iterdir():
        with contextlib.suppress(OSError):
            name = (thread / "comm").read_text().strip()
            times[name] = int((thread / "schedstat").read_text().split()[0])
    return times


def _wait_until_idle(pid: int) -> None:
    """Two looks, as one can fall between a thread that ends its cycle and one that begins."""
    quiet = 0
    while quiet < 2:
        time.sleep(0.015)
        quiet = 0 if _is_busy(pid) else quiet + 1


def _read_cycles(sdiag: str) -> dict[str, dict[str, float]]:
    """For each scheduler that has run since the last reset: its mean time and depth."""
    sections = sdiag.partition("Main schedule statistics")[2].split("Backfilling stats")
    cycles: dict[str, dict[str, float]] = {}
    for (name, fields), text in zip(_FIELDS.items(), sections, strict=True):
        found = [re.search(rf"\t{field}:\s+(\d+)", text) for field in fields]
        count, microseconds, depth = (int(each[1]) if each else 0 for each in found)
        if count:
            cycles[name] = {"count": count, "microseconds": microseconds, "depth": depth}
    return cycles


def _ask_for_main_cycle() -> None:
    _run("scontrol", "update", "NodeName=n1", "Comment=turn")


def main() -> None:
    pid, wanted = int(sys.argv[1]), set(sys.argv[2:])
    # The caller's timeout would not say what the turn was waiting for.
    faulthandler.dump_traceback_later(_STUCK_SECONDS)
    before = _cpu_nanoseconds(pid)
    os.kill(pid, signal.SIGCONT)
    asked = False
    while True:
        _wait_until_idle(pid)
        sdiag = _run("sdiag")
        cycles = _read_cycles(sdiag)
        if cycles.keys() >= wanted and "middle of backfilling" not in sdiag and not _is_busy(pid):
            break
        if "main" not in cycles and not asked:
            _ask_for_main_cycle()
            asked = True
        time.sleep(0.1)
    _run("sdiag", "--reset")
    if "backfill" in wanted:
        # Both schedulers' timers run out during the stop, so the next turn has no wait.
        _ask_for_main_cycle()
    os.kill(pid, signal.SIGSTOP)
    after = _cpu_nanoseconds(pid)
    for name, cycle in cycles.items():
        spent = after[_THREADS[name]] - before[_THREADS[name]]
        cycle["cpu_per_job"] = spent / max(cycle["count"] * cycle["depth"], 1)
    print(json.dumps(cycles))


if __name__ == "__main__":
    main()
