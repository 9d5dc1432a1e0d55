"""The figures that policies are compared by."""

import itertools
import math
import statistics
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from slurm_releasable.report.model import Fidelity, JobHistory, Run
from slurm_releasable.report.wording import date
from slurm_releasable.report.wording import duration as duration

HOUR = 3600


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
    waits = [wait_of(job) for job in urgent]
    delays = [job.seconds("pending", "held", "suspended", "lost") for job in long]
    capacity = sum(run.pools.values()) * run.length
    useful = sum(map(_useful_token_seconds, run.jobs))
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
        lost_core_hours=sum(job.seconds("lost") * job.cpus for job in run.jobs) / HOUR,
        token_use=useful / capacity if capacity else None,
        peak_tokens=max((peak_tokens(run, name) for name in run.pools), default=0),
        preemptions=len(run.preemptions),
        length=run.length,
    )


def _useful_token_seconds(job: JobHistory) -> float:
    if not job.charges:
        return job.seconds("running") * sum(job.tokens.values())
    holdings = (each for resource in job.tokens for each in job.holdings(resource, "running"))
    return sum((end - charge.time) * (charge.tokens - charge.idle) for end, charge in holdings)


def wait_of(job: JobHistory) -> float:
    """A job that never started counts with what it has waited so far."""
    return job.seconds("pending", "held") if job.start is None else job.start - job.submit


def _percentile(values: Sequence[float], percent: int) -> float | None:
    """By nearest rank, so that the figure is one that a job really had."""
    return sorted(values)[math.ceil(len(values) * percent / 100) - 1] if values else None


def peak_tokens(run: Run, resource: str) -> int:
    return max((used for _, used in tokens_of_jobs(run.jobs, resource)), default=0)


def tokens_in_use(run: Run, resource: str) -> list[tuple[float, int]]:
    return list(tokens_of_jobs(run.jobs, resource))


def tokens_of_jobs(jobs: Iterable[JobHistory], resource: str) -> Iterator[tuple[float, int]]:
    """Each time at which the tokens of running jobs change, with their new sum."""
    changes: dict[float, int] = {}
    for job in jobs:
        if resource in job.tokens:
            for end, charge in job.holdings(resource, "running", "lost"):
                changes[charge.time] = changes.get(charge.time, 0) + charge.tokens
                changes[end] = changes.get(end, 0) - charge.tokens
    times = sorted(changes)
    return zip(times, itertools.accumulate(changes[time] for time in times), strict=True)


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
    if any(run.origin is not None for run in runs):
        rows.append(("From", [_date(run, 0) for run in runs]))
        rows.append(("To", [_date(run, max(run.length, run.log_end)) for run in runs]))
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


def _date(run: Run, time: float) -> str:
    return "-" if run.origin is None else date(run.origin + time, run.zone)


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
