"""Play a plan under several policies, and show how far each has come."""

import contextlib
import time
from collections.abc import Sequence
from pathlib import Path

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn

from slurm_releasable.cluster import machine
from slurm_releasable.cluster.docker import inventory
from slurm_releasable.cluster.docker.image import ensure_image
from slurm_releasable.cluster.docker.plugin import ensure_plugins
from slurm_releasable.replay.plan import Plan
from slurm_releasable.replay.recording import Recording
from slurm_releasable.replay.session import Session
from slurm_releasable.report.model import Run
from slurm_releasable.report.totals import duration

_NODES_A_CORE = 25
_SECONDS_BETWEEN_LINES = 15


def trace_seconds_left(recording: Recording) -> float:
    """A lower bound: the time in which some job must still run, or the work over the capacity."""
    plan, now = recording.plan, recording.time
    remaining = [(now, job.planned, job.seconds_left(now)) for job in recording.active.values()]
    upcoming = plan.jobs[len(recording.jobs) + len(recording.refused) :]
    remaining += [(max(now, job.submit), job, job.run_seconds) for job in upcoming]
    busy, until = 0.0, now
    for start, _, seconds in remaining:
        busy += max(0, start + seconds - max(start, until))
        until = max(until, start + seconds)
    cpus = sum(node.cpus for node in plan.site.nodes.values())
    bounds = [busy, sum(job.cpus * seconds for _, job, seconds in remaining) / cpus]
    for name, pool in plan.pools.items():
        work = sum(job.tokens.get(name, 0) * seconds for _, job, seconds in remaining)
        bounds.append(work / max(1, pool))
    return max(bounds)


def fits_side_by_side(plan: Plan, policies: Sequence[str]) -> bool:
    return len(plan.site.nodes) * len(policies) <= _NODES_A_CORE * machine.cores()


def replay(
    plan: Plan,
    policies: Sequence[str],
    speed: float,
    side_by_side: bool = True,
    logs: Path | None = None,
) -> list[Run]:
    """After Ctrl-C, the runs that had begun are returned, marked as interrupted."""
    console = Console(stderr=True, markup=False, highlight=False)
    with console.status("preparing") as status:

        def tell(text: str) -> None:
            status.update(text) if console.is_terminal else console.print(text, soft_wrap=True)

        inventory.remove_abandoned()
        image = ensure_image(tell)
        plugins = ensure_plugins(image, tell) if "releasable" in policies else {}
    sessions = [Session(plan, policy, speed) for policy in policies]
    try:
        for group in [sessions] if side_by_side else [[session] for session in sessions]:
            with contextlib.ExitStack() as stack:
                for session in group:
                    stack.callback(session.stop, logs)
                    session.start(image, plugins)
                _follow(group, speed, console)
    except KeyboardInterrupt:
        sessions = [session for session in sessions if session.recording.jobs]
        if not sessions:
            raise
    return [session.result() for session in sessions]


def _follow(sessions: Sequence[Session], speed: float, console: Console) -> None:
    columns = (TextColumn("{task.description}"), BarColumn(), TextColumn("{task.fields[text]}"))
    progress = Progress(*columns, console=console, transient=True, refresh_per_second=1)
    tasks = [progress.add_task(each.recording.policy, text="starting") for each in sessions]
    next_line = 0.0
    with progress if console.is_terminal else contextlib.nullcontext():
        while waiting := [session for session in sessions if not session.ended.is_set()]:
            waiting[0].ended.wait(1)
            write_line = not console.is_terminal and time.monotonic() >= next_line
            for task, session in zip(tasks, sessions, strict=True):
                recording = session.recording
                if not recording.jobs or not (write_line or console.is_terminal):
                    continue
                with session.lock:
                    left = trace_seconds_left(recording) / speed
                    done, total = (
                        len(recording.jobs) - len(recording.active),
                        len(recording.plan.jobs),
                    )
                text = f"{done} of {total} jobs done, at least {duration(left)} left"
                progress.update(task, completed=done, total=total, text=text)
                if write_line:
                    console.print(f"{recording.policy}: {text}", soft_wrap=True)
                    next_line = time.monotonic() + _SECONDS_BETWEEN_LINES
