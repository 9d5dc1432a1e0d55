"""The figures that policies are compared by."""

import math
import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from slurm_releasable.report.model import Fidelity, JobHistory, Run

_HOUR = 3600


@dataclass(frozen=True, slots=True)
class Totals:
    jobs: int
    unfinished_jobs: int
    urgent_jobs: int
    urgent_wait_median: float | None
    urgent_wait_p95: float | None
    long_jobs: int
    long_delay_median: float | None
    long_delay_p95: float | None
    long_delay_mean: float | None
    lost_core_hours: float
    token_use: float | None
    peak_tokens: int
    preemptions: int
    length: float


def totals(run: Run) -> Totals:
    urgent = [job for job in run.jobs if job.urgent]
    # Every job that can be a victim for its tokens; in a run without tokens, every other job.
    ordinary = [job for job in run.jobs if not job.urgent]
    long = [job for job in ordinary if job.tokens] or ordinary
    waits = [_wait(job) for job in urgent]
    delays = [job.seconds("pending", "held", "suspended", "lost") for job in long]
    capacity = sum(run.pools.values()) * run.length
    useful = sum(job.seconds("running") * sum(job.tokens.values()) for job in run.jobs)
    peaks = (used for name in run.pools for _, used in tokens_in_use(run, name))
    return Totals(
        jobs=len(run.jobs),
        unfinished_jobs=sum(job.end is None for job in run.jobs),
        urgent_jobs=len(urgent),
        urgent_wait_median=statistics.median(waits) if waits else None,
        urgent_wait_p95=_percentile(waits, 95),
        long_jobs=len(long),
        long_delay_median=statistics.median(delays) if delays else None,
        long_delay_p95=_percentile(delays, 95),
        long_delay_mean=statistics.fmean(delays) if delays else None,
        lost_core_hours=sum(job.seconds("lost") * job.cpus for job in run.jobs) / _HOUR,
        token_use=useful / capacity if capacity else None,
        peak_tokens=max(peaks, default=0),
        preemptions=len(run.preemptions),
        length=run.length,
    )


def _wait(job: JobHistory) -> float:
    """A job that never started counts with what it has waited so far."""
    return job.seconds("pending", "held") if job.start is None else job.start - job.submit


def _percentile(values: Sequence[float], percent: int) -> float | None:
    """By nearest rank, so that the figure is one that a job really had."""
    return sorted(values)[math.ceil(len(values) * percent / 100) - 1] if values else None


def tokens_in_use(run: Run, resource: str) -> list[tuple[float, int]]:
    """Each time at which the tokens of running jobs change, with their new sum."""
    changes: dict[float, int] = {}
    for job in run.jobs:
        if count := job.tokens.get(resource):
            for span in job.spans:
                if span.activity in ("running", "lost"):
                    changes[span.start] = changes.get(span.start, 0) + count
                    changes[span.end] = changes.get(span.end, 0) - count
    steps, used = [], 0
    for time in sorted(changes):
        used += changes[time]
        steps.append((time, used))
    return steps


def duration(seconds: float | None) -> str:
    if seconds is None:
        return "-"
    if seconds < 10:
        return f"{seconds:.1f} s"
    minutes, rest = divmod(round(seconds), 60)
    if minutes < 2:
        return f"{round(seconds)} s"
    if minutes < 60:
        return f"{minutes} min {rest:02} s"
    hours, minutes = divmod(minutes, 60)
    return f"{hours} h {minutes:02} min" if hours < 72 else f"{hours // 24} d {hours % 24:02} h"


_ROWS: dict[str, Callable[[Totals], str]] = {
    "Jobs (urgent, long)": lambda t: f"{t.jobs} ({t.urgent_jobs}, {t.long_jobs})",
    "Urgent wait, median": lambda t: duration(t.urgent_wait_median),
    "Urgent wait, 95th percentile": lambda t: duration(t.urgent_wait_p95),
    "Long jobs' delay, median": lambda t: duration(t.long_delay_median),
    "Long jobs' delay, mean": lambda t: duration(t.long_delay_mean),
    "Long jobs' delay, 95th percentile": lambda t: duration(t.long_delay_p95),
    "Lost core-hours": lambda t: f"{t.lost_core_hours:.2f}",
    "Tokens doing useful work": lambda t: "-" if t.token_use is None else f"{t.token_use:.1%}",
    "Preemptions": lambda t: str(t.preemptions),
    "First submit to last end": lambda t: duration(t.length),
}
_ERRORS = {
    "submit": "Submit lag",
    "launch": "Launch lag",
    "finish": "Finish lag",
    "start": "Start error",
}


def comparison_rows(runs: Sequence[Run]) -> list[tuple[str, list[str]]]:
    """The table that the terminal and the page both show: a heading, and a cell for each run."""
    figures = [totals(run) for run in runs]
    rows = [(heading, [cell(each) for each in figures]) for heading, cell in _ROWS.items()]
    if any(each.unfinished_jobs for each in figures):
        rows.insert(1, ("Unfinished jobs", [str(each.unfinished_jobs) for each in figures]))
    measured = [run.fidelity for run in runs if run.fidelity]
    if measured and len(measured) == len(runs):
        rows.append(("Promises broken", [str(len(run.violations)) for run in runs]))
        rows += [
            (f"{heading}, mean / worst", [_error(each, key) for each in measured])
            for key, heading in _ERRORS.items()
            if any(key in each.errors for each in measured)
        ]
        speeds = [f"{each.speed:g}x, {each.load:.1f} on {each.cores} cores" for each in measured]
        rows.append(("Speed, load", speeds))
    return rows


def _error(fidelity: Fidelity, key: str) -> str:
    spread = fidelity.errors.get(key)
    return "-" if spread is None else f"{spread.mean:.1f} / {spread.worst:.0f} s"


def warnings(run: Run) -> list[str]:
    """What a reader must know before trusting the run's figures."""
    found = [f"promise broken: {violation}" for violation in run.violations]
    if run.fidelity and run.fidelity.warning:
        found.append(run.fidelity.warning)
    if run.interrupted:
        found.append("stopped early; the figures cover only what ran")
    return found
