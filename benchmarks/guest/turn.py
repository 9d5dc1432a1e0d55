"""Let a stopped slurmctld run its schedulers, stop it again, and print what sdiag says.

Usage: turn.py PID CYCLE..., where a cycle is `main` or `backfill`.
"""

import contextlib
import json
import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

_TURN_SECONDS = 600
_ASK_AGAIN_SECONDS = 5
"""Longer than slurmctld puts a request off, so that a turn has one main cycle as a rule."""
_THREADS = {"main": "sched_agent", "backfill": "bckfl"}
_FIELDS = {
    "main": ("Total cycles", "Mean cycle", "Mean depth cycle"),
    "backfill": ("Total cycles", "Mean cycle", "Depth Mean"),
}


def _run(*command: str) -> str:
    done = subprocess.run(
        command, check=True, stdout=subprocess.PIPE, text=True, timeout=_TURN_SECONDS
    )
    return done.stdout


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


def _wait_until_idle(pid: int, deadline: float) -> None:
    """Two looks, as one can fall between a thread that ends its cycle and one that begins."""
    quiet = 0
    while quiet < 2:
        time.sleep(0.015)
        quiet = 0 if _is_busy(pid) else quiet + 1
        if not quiet and time.monotonic() > deadline:
            sys.exit(f"slurmctld was still busy after {_TURN_SECONDS} s")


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


def _last_reset(sdiag: str) -> int:
    """When the statistics began. It is 0 until slurmctld's background thread has run once."""
    found = re.search(r"^Data since.*\((\d+)\)", sdiag, re.M)
    return int(found[1]) if found else 0


def _reset() -> int:
    _run("sdiag", "--reset")
    return _last_reset(_run("sdiag"))


def _wait_for_cycles(
    pid: int, wanted: set[str], our_reset: int | None
) -> dict[str, dict[str, float]]:
    """Slurm's own reset of the statistics can erase all or part of a cycle, so we ask again.

    It comes at midnight, right after the background thread has started the cycle that we asked
    for. It also comes at once if our reset precedes that thread's first pass, so a turn does not
    end before that pass. See next_stats_reset in Slurm's controller.c.
    """
    began = time.monotonic()
    deadline, asked = began + _TURN_SECONDS, None
    while True:
        _wait_until_idle(pid, deadline)
        sdiag = _run("sdiag")
        cycles, last_reset = _read_cycles(sdiag), _last_reset(sdiag)
        if last_reset and our_reset not in (None, last_reset):
            cycles, our_reset = {}, _reset()
        missing = wanted - cycles.keys()
        is_complete = last_reset and not missing and "middle of backfilling" not in sdiag
        if is_complete and not _is_busy(pid):
            return cycles
        now = time.monotonic()
        if now > deadline:
            sys.exit(f"waited {_TURN_SECONDS} s for {sorted(wanted)}; sdiag says:\n{sdiag}")
        is_first = asked is None and "main" in missing
        if is_first or (missing and now >= (asked or began) + _ASK_AGAIN_SECONDS):
            _ask_for_main_cycle()
            asked = now
        time.sleep(0.1)


def main() -> None:
    pid, wanted = int(sys.argv[1]), set(sys.argv[2:])
    note = Path(f"/tmp/last-reset.{pid}")
    before = _cpu_nanoseconds(pid)
    os.kill(pid, signal.SIGCONT)
    cycles = _wait_for_cycles(pid, wanted, int(note.read_text()) if note.exists() else None)
    note.write_text(str(_reset()))
    if "backfill" in wanted:
        # Both schedulers' timers run out during the stop, so the next turn has no wait.
        _ask_for_main_cycle()
    os.kill(pid, signal.SIGSTOP)
    after = _cpu_nanoseconds(pid)
    for name, cycle in cycles.items():
        # Just after a start, the thread may not have named itself yet.
        spent = after[_THREADS[name]] - before.get(_THREADS[name], 0)
        cycle["cpu_per_job"] = spent / max(cycle["count"] * cycle["depth"], 1)
    print(json.dumps(cycles))


if __name__ == "__main__":
    main()
