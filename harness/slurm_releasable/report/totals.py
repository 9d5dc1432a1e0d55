"""The figures that policies are compared by."""

import heapq
import itertools
import math
import statistics
from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from operator import attrgetter, itemgetter

from slurm_releasable.report.job_store import JobStore, once_for_stored_jobs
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


@once_for_stored_jobs
def totals(run: Run) -> Totals:
    waits, with_tokens, without_tokens = array("d"), array("d"), array("d")
    unfinished, useful, lost, length = 0, 0.0, 0.0, 0.0
    for job in run.jobs:
        if job.urgent:
            waits.append(wait_of(job))
        else:
            delay = job.seconds("pending", "held", "suspended", "lost")
            (with_tokens if job.tokens else without_tokens).append(delay)
        unfinished += job.end is None
        useful += _useful_token_seconds(job)
        lost += job.seconds("lost") * job.cpus
        length = max(length, job.spans[-1].end if job.spans else 0)
    # Every job that can be a victim for its tokens; in a run without tokens, every other job.
    delays = with_tokens or without_tokens
    capacity = sum(run.pools.values()) * length
    return Totals(
        jobs=len(run.jobs),
        unfinished_jobs=unfinished,
        urgent_jobs=len(waits),
        urgent_wait_median=statistics.median(waits) if waits else None,
        urgent_wait_p95=_percentile(waits, 95),
        long_jobs=len(delays),
        long_delay_median=statistics.median(delays) if delays else None,
        long_delay_p95=_percentile(delays, 95),
        long_delay_mean=statistics.fmean(delays) if delays else None,
        lost_core_hours=lost / HOUR,
        token_use=useful / capacity if capacity else None,
        peak_tokens=max((peak_tokens(run, name) for name in run.pools), default=0),
        preemptions=len(run.preemptions),
        length=length,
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


@once_for_stored_jobs
def peak_tokens(run: Run, resource: str) -> int:
    return max((used for _, used in tokens_in_use(run, resource)), default=0)


def tokens_in_use(run: Run, resource: str) -> Iterator[tuple[float, int]]:
    """Each time at which the tokens of running jobs change, with their new sum."""
    steps = tokens_by_group(run.jobs, resource, lambda _: 0)
    return ((time, used) for _, time, used in steps)


def tokens_by_group(
    jobs: Iterable[JobHistory], resource: str, group_of: Callable[[JobHistory], int]
) -> Iterator[tuple[int, float, int]]:
    """The same for each group of jobs, as the group, the time and its sum."""
    used = Counter[int]()
    changes = _changes_in_order(jobs, resource, group_of)
    for (time, group), same in itertools.groupby(changes, key=itemgetter(0, 1)):
        used[group] += sum(change for _, _, change in same)
        yield group, time, used[group]


def _changes_in_order(
    jobs: Iterable[JobHistory], resource: str, group_of: Callable[[JobHistory], int]
) -> Iterator[tuple[float, int, int]]:
    """No job runs before its submit, so only the jobs that overlap are kept."""
    ahead: list[tuple[float, int, int]] = []
    for job in jobs if isinstance(jobs, JobStore) else sorted(jobs, key=attrgetter("submit")):
        while ahead and ahead[0][0] < job.submit:
            yield heapq.heappop(ahead)
        if resource in job.tokens:
            group = group_of(job)
            for end, charge in job.holdings(resource, "running", "lost"):
                heapq.heappush(ahead, (charge.time, group, charge.tokens))
                heapq.heappush(ahead, (end, group, -charge.tokens))
    yield from sorted(ahead)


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
        rows.append(("To", [_date(run, max(totals(run).length, run.log_end)) for run in runs]))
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
