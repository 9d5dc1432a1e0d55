"""The order of things in an event log.

There, a fraction of a second decides whether a job preempts another or just follows it. So a
replay waits for what came first, as well as for the clock.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from slurm_releasable.replay.plan import PlannedJob


class JobEvent(NamedTuple):
    time: float
    job: int
    what: str
    """submit, begin, continue or done."""
    nth: int


def job_events(jobs: Sequence[PlannedJob]) -> list[JobEvent]:
    found = []
    for index, job in enumerate(jobs):
        counts = Counter[str]()
        for time, what in ((job.submit, "submit"), *job.marks):
            counts[what] += 1
            found.append(JobEvent(max(time, job.submit), index, what, counts[what]))
    return sorted(found, key=lambda each: (each.time, each.job))


def gates(
    jobs: Sequence[PlannedJob], wanted: bool
) -> tuple[list[list[tuple[int, str, int]]], list[int]]:
    """For each job: what must happen before its submit, and which job must begin before its end.

    A job that need outlast no other names itself.
    """
    after: list[list[tuple[int, str, int]]] = [[] for _ in jobs]
    outlasts = list(range(len(jobs)))
    since_last_submit: list[tuple[int, str, int]] = []
    last_begun = 0
    for _, job, what, nth in job_events(jobs) if wanted else ():
        if what == "submit":
            after[job], since_last_submit = since_last_submit, []
            continue
        since_last_submit.append((job, what, nth))
        if what == "begin":
            last_begun = job
        elif what == "done":
            outlasts[job] = last_begun
    return after, outlasts
