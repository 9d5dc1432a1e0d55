"""Measure how closely a replay followed its trace. Errors are in trace seconds."""

import heapq
import os
import statistics
from collections.abc import Iterable

from slurm_releasable.replay.plan import Plan
from slurm_releasable.replay.recording import Recording, SeenJob
from slurm_releasable.report.model import Fidelity, Spread

MEAN_LIMIT, WORST_LIMIT = 15, 60


def fifo_starts(plan: Plan) -> list[float] | None:
    """When each job starts on a perfect scheduler; None unless the work is first in, first out."""
    jobs, site = plan.jobs, plan.site
    alike = len({(job.cpus, *job.tokens.items()) for job in jobs}) == 1
    # Jobs overtake through backfill, and past one that waits for a license.
    in_order = site.settings.get("SchedulerType") == "sched/builtin" and not plan.pools
    if len(plan.partitions) > 1 or site.counts_memory or not (alike or in_order):
        return None
    nodes = plan.partitions[jobs[0].partition].nodes
    if any(map(site.is_gres, plan.pools)) or (
        len(nodes) > 1 and any(job.nodes and job.cpus > 1 for job in jobs)
    ):
        return None
    free = sum(site.nodes[name].cpus for name in nodes)
    for name, count in jobs[0].tokens.items():
        free = min(free, plan.pools[name] // count * jobs[0].cpus)
    running: list[tuple[float, int]] = []
    starts, now = [], 0.0
    for job in jobs:
        now = max(now, job.submit)
        while free < job.cpus:
            end, cpus = heapq.heappop(running)
            now, free = max(now, end), free + cpus
        free -= job.cpus
        heapq.heappush(running, (now + job.run_seconds, job.cpus))
        starts.append(now)
    return starts


def _launch_lag(job: SeenJob) -> float | None:
    """From Slurm's decision, or from the end of the plugin's hold, to the first instruction."""
    begins = job.times("begin")
    if not begins or job.start is None or job.process == "killed":
        return None
    return max(0, begins[-1] - max([job.start, *job.times("launch")]))


def _finish_lag(job: SeenJob) -> float | None:
    """From the moment that the work was done to Slurm's knowing it."""
    done = job.times("done")
    return max(0, job.end - done[0]) if done and job.end and job.state == "COMPLETED" else None


def _spread(errors: Iterable[float | None]) -> Spread | None:
    sizes = [abs(error) for error in errors if error is not None]
    return Spread(statistics.fmean(sizes), max(sizes), len(sizes)) if sizes else None


def measure(recording: Recording, speed: float) -> Fidelity:
    jobs = recording.jobs
    spreads = {
        "submit": _spread(job.submitted - job.planned.submit for job in jobs.values()),
        "launch": _spread(map(_launch_lag, jobs.values())),
        "finish": _spread(map(_finish_lag, jobs.values())),
    }
    if not recording.refused and (starts := fifo_starts(recording.plan)):
        begun = ((index, time) for index, job in jobs.items() for time in job.times("begin")[:1])
        spreads["start"] = _spread(time - starts[index] for index, time in begun)
    errors = {name: spread for name, spread in spreads.items() if spread}
    load = statistics.fmean(recording.loads or [0])
    fidelity = Fidelity(speed, errors, load, os.cpu_count() or 1)
    limits = f"{MEAN_LIMIT} s on average or {WORST_LIMIT} s at worst"
    excess = {name: max(e.mean / MEAN_LIMIT, e.worst / WORST_LIMIT) for name, e in errors.items()}
    drift = excess.pop("start", 0)
    if (lag := max(excess.values(), default=0)) > 1:
        slower = max(1, int(speed / lag / 1.5))
        fidelity.warning = (
            f"the machine did not keep up: lags passed {limits}; try --speed {slower}"
        )
    elif drift > 1:
        fidelity.warning = (
            f"starts missed the computed schedule by more than {limits}: Slurm adds about a second "
            "for each job ahead in a queue, and a machine that does not keep up adds more"
        )
    return fidelity
