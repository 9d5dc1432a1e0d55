"""Exports that overlap list a job twice, and the earlier one may show it unfinished."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from slurm_releasable.trace.model import Trace, TraceJob

_UNFINISHED = {"PENDING", "RUNNING", "SUSPENDED", "CONFIGURING"}
# So many records wait behind an unfinished one, to keep the file's order, before they pass it.
_MOST_IN_LINE = 50_000
_MOST_UNFINISHED = 500_000


def without_duplicates(trace: Trace, jobs: Iterable[TraceJob]) -> Iterator[TraceJob]:
    """Of records with the same id and submit time, the one that got furthest."""
    # Eight bytes a job, where a set would take ten times that.
    seen: dict[int, bytearray] = defaultdict(bytearray)
    waiting: dict[int, TraceJob] = {}
    longest, steps = _MOST_IN_LINE, None
    for number, job in enumerate(jobs):
        if steps is not None:  # those that followed a duplicate are duplicates too
            trace.steps, steps = steps, None
        key = _key(job, number)
        bucket, mark = seen[key & 0xFFFF], key.to_bytes(8, signed=True)
        if mark in bucket:
            trace.duplicates += 1
            steps = trace.steps
            if key in waiting and _progress(job) > _progress(waiting[key]):
                waiting[key] = job
            continue
        bucket += mark
        if len(waiting) >= longest:
            yield from _pass(waiting)
            longest = len(waiting) + _MOST_IN_LINE
        if waiting or job.state in _UNFINISHED:
            waiting[key] = job
        else:
            yield job
    yield from waiting.values()
    trace.steps = trace.steps if steps is None else steps
    if trace.duplicates:
        trace.note(
            f"duplicates left out: {trace.duplicates:,} (records with the id and the submit time "
            "of another, as in exports that overlap)"
        )


def _key(job: TraceJob, number: int) -> int:
    time = job.start if job.submit is None else job.submit
    # An id that sacct has cut short may be that of any task of an array.
    return hash((number, None) if time is None or job.id[-1] == "+" else (job.id, time))


def _progress(job: TraceJob) -> tuple[bool, bool, float]:
    return job.state not in _UNFINISHED, not job.never_started, job.run_seconds or 0


def _pass(waiting: dict[int, TraceJob]) -> Iterator[TraceJob]:
    is_full = len(waiting) >= _MOST_UNFINISHED
    for key in [key for key, job in waiting.items() if is_full or job.state not in _UNFINISHED]:
        yield waiting.pop(key)
