"""A run, rebuilt from the plugin's event log."""

import itertools
import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from slurm_releasable.errors import InputError
from slurm_releasable.report.disk_sort import sorted_on_disk
from slurm_releasable.report.job_events import Followed, JobFollower
from slurm_releasable.report.job_store import JobStore, flattened, restored
from slurm_releasable.report.model import JobHistory, Observation, Run, Span
from slurm_releasable.report.pool_events import PoolFollower
from slurm_releasable.report.totals import peak_tokens
from slurm_releasable.slurm.events import Event, event_of, read_events

# Whoever takes back what it lent is no urgent job.
_TAKING_BACK = ("reclaimed", "owner")


def run_from_log(
    path: str | os.PathLike[str], label: str | None = None, until: float | None = None
) -> Run:
    """Damaged lines are left out and counted in the run's notes.

    What the log last shows is taken to last `until` that time, in seconds since the epoch.
    """
    damaged, first = 0, (0, "")

    def skip(line: int, cause: str) -> None:
        nonlocal damaged, first
        damaged, first = damaged + 1, first if damaged else (line, cause)

    run = run_from_events(read_events(path, on_skip=skip), label or Path(path).name, until)
    if damaged and run.origin is None:
        raise InputError(first[1], path, first[0])
    if damaged:
        run.notes.append(f"lines skipped: {damaged}; the first, line {first[0]}: {first[1]}")
    return run


def run_from_events(events: Iterable[Event], label: str, until: float | None = None) -> Run:
    run = Run(label, log_end=until or 0)
    ranks: set[int] = set()
    resources: set[str] = set()

    def keyed() -> Iterator[tuple[float, int, list[Any]]]:
        for each in follow_jobs(events, run):
            resources.update(each.job.tokens)
            if not each.began_before_log:
                ranks.add(each.job.rank)
            yield each.job.submit, each.order, flattened(each.job)

    jobs = map(restored, sorted_on_disk(keyed()))
    # Once the sort gives its first job, the whole log has been read.
    if first := next(jobs, None):
        origin, lowest = first.submit, min(ranks, default=0)
        preemptors = _preemptors(run)
        run.jobs = JobStore(
            _finished(job, origin, job.rank > lowest or job.id in preemptors)
            for job in itertools.chain([first], jobs)
        )
        _count_from(run, origin)
    elif run.origin is not None:
        _count_from(run, run.origin)
    for resource in sorted(resources - run.pools.keys()):
        run.pools[resource] = peak_tokens(run, resource)
        run.notes.append(f"the log does not give the pool of {resource}; its peak use is shown")
    return run


def _preemptors(run: Run) -> set[str | None]:
    found = {each.preemptor for each in run.preemptions if each.cause not in _TAKING_BACK}
    return found | {each.job for each in run.observations or () if each.cause not in _TAKING_BACK}


def follow_jobs(events: Iterable[Event], run: Run) -> Iterator[Followed]:
    """Stream each job once it has ended. All else goes to `run`. Times count from the epoch.

    Jobs that have not ended last to `run.log_end`, or to the last event if that is later.
    Rotated logs may be joined in any order, and may begin or end in the middle of a job.
    """
    jobs, pools = JobFollower(), PoolFollower(run)
    run.preemptions = jobs.preemptions
    began_before = 0

    def ended() -> Iterator[Followed]:
        keyed = ((event.time, number, event.fields) for number, event in enumerate(events))
        for event in map(event_of, sorted_on_disk(keyed)):
            run.origin = event.time if run.origin is None else run.origin
            run.log_end = max(run.log_end, event.time)
            pools.add(event)
            _observe(run, event, jobs)
            yield from jobs.add(event)
        yield from jobs.finish(run.log_end)

    for followed in ended():
        began_before += followed.began_before_log
        yield followed
    if began_before:
        run.notes.append(f"jobs that began before the log does: {began_before}")


def _observe(run: Run, event: Event, jobs: JobFollower) -> None:
    if event.event != "observe" and event.text("mode") != "Observe":
        return
    run.observations = run.observations or []
    victims = event.fields.get("victims")
    if event.job is not None and isinstance(victims, list):
        named = tuple(jobs.id_of(victim) for victim in victims if isinstance(victim, int))
        job, cause = jobs.id_of_pending(event.job), event.cause or ""
        run.observations.append(Observation(event.time, job, event.text("account"), named, cause))


def _count_from(run: Run, origin: float) -> None:
    run.origin, run.log_end = origin, run.log_end - origin
    run.preemptions = [replace(each, time=each.time - origin) for each in run.preemptions]
    run.answers = [each._replace(time=each.time - origin) for each in run.answers]
    run.shares = [each._replace(time=each.time - origin) for each in run.shares]
    if run.observations:
        run.observations = [each._replace(time=each.time - origin) for each in run.observations]


def _finished(job: JobHistory, origin: float, urgent: bool) -> JobHistory:
    job.urgent = urgent
    job.submit -= origin
    job.end = None if job.end is None else job.end - origin
    job.spans = [Span(s.activity, s.start - origin, s.end - origin) for s in job.spans]
    if job.charges:
        job.charges = [each._replace(time=each.time - origin) for each in job.charges]
    return job
