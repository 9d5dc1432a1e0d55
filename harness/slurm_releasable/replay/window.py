"""Choose the jobs of a trace that are to be replayed."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from slurm_releasable.errors import InputError
from slurm_releasable.slurm.duration import parse_duration
from slurm_releasable.trace.model import Trace, TraceJob
from slurm_releasable.trace.summary import missing_columns_message, why_not_replayable
from slurm_releasable.trace.values import read_time

# Among the first jobs of a window, this many may turn out not to be playable.
_SPARE_JOBS = 100_000
_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86400}
_DAY = re.compile(r"\d{4}-\d\d-\d\d")


def read_length(text: str) -> float:
    """`90s`, `6h`, `1.5d`, or a duration as sbatch reads it."""
    if match := re.fullmatch(r"(\d{1,9}(?:\.\d+)?) ?([smhd])", text.strip().lower()):
        return float(match[1]) * _UNITS[match[2]]
    try:
        seconds = parse_duration(text)
    except ValueError:
        raise InputError(f"{text!r} is not a length of time, such as 6h, 1d or 1:30:00") from None
    return math.inf if seconds is None else seconds


@dataclass(frozen=True)
class Window:
    """`start` counts from the trace's first submit, unless it `is_date`."""

    start: float = 0
    is_date: bool = False
    length: float = math.inf
    most_jobs: int | None = None

    @classmethod
    def parse(cls, start: str | None, length: str | None, most_jobs: int | None) -> "Window":
        seconds = read_length(length) if length else math.inf
        if not start or not _DAY.match(start):
            return cls(read_length(start or "0"), False, seconds, most_jobs)
        try:
            date = read_time(f"{start}T00:00:00" if _DAY.fullmatch(start) else start)
        except ValueError:
            raise InputError(f"{start!r} is not a date, such as 2026-03-02T08:00") from None
        return cls(date or 0, True, seconds, most_jobs)

    def begins(self, trace: Trace, first_submit: float) -> float:
        """On the trace's clock."""
        return self.start - (trace.date_of(0) or 0) if self.is_date else first_submit + self.start


def _submit(job: TraceJob) -> float:
    return job.submit or 0


def choose(trace: Trace, records: Iterable[TraceJob], window: Window) -> list[TraceJob]:
    """The window's jobs, as they became eligible. The others go to the trace's notes."""
    kept: list[TraceJob] = []
    first, total, left_out = math.inf, 0, Counter[str]()
    enough = math.inf
    if window.most_jobs and (window.is_date or not window.start):
        enough = window.most_jobs + _SPARE_JOBS
    for job in records:
        if trace.missing:
            raise InputError(missing_columns_message(trace), trace.path)
        total += 1
        if job.submit is None:
            left_out["no submit time"] += 1
            continue
        # A file need not be in order, so the first submit can still move, but only back.
        first = min(first, job.submit)
        begins = window.begins(trace, first)
        if job.submit < begins + window.length and not (window.is_date and job.submit < begins):
            kept.append(job)
        if len(kept) > 2 * enough:
            kept = sorted(kept, key=_submit)[: int(enough)]
    if window.is_date and trace.date_of(0) is None:
        raise InputError("this trace has no dates; give --start as an offset, as in 3d", trace.path)
    begins = window.begins(trace, first)
    chosen: list[TraceJob] = []
    for job in sorted(kept, key=_submit):
        if begins <= _submit(job) < begins + window.length and len(chosen) != window.most_jobs:
            if reason := why_not_replayable(job):
                left_out[reason] += 1
            else:
                chosen.append(job)
    reasons = ", ".join(f"{reason}: {count}" for reason, count in left_out.items())
    if not chosen:
        cause = f"none of its {total} jobs is in the window and can be replayed"
        raise InputError(cause + (reasons and f" ({reasons})"), trace.path)
    if outside := total - len(chosen) - left_out.total():
        trace.note(f"jobs outside the window: {outside} of {total}")
    if left_out:
        trace.note(f"jobs left out: {left_out.total()} ({reasons})")
    chosen.sort(key=lambda job: job.ready or 0)
    return chosen
