"""The plugin's own event log as a trace."""

import math
from collections.abc import Iterator

from slurm_releasable.report.disk_sort import sorted_on_disk
from slurm_releasable.report.from_events import follow_jobs
from slurm_releasable.report.model import JobHistory, Run
from slurm_releasable.slurm.events import events_in_lines
from slurm_releasable.trace.model import Trace, TraceJob


def read(trace: Trace, lines: Iterator[tuple[int, str]]) -> Iterator[TraceJob]:
    trace.format = "event-log"
    whole = ((number, f"{line}\n") for number, line in lines)
    events = events_in_lines(whole, trace.path, lambda line, cause: trace.skip(cause, line))
    run = Run(trace.path.name, pools=trace.pools, notes=trace.notes)
    yield from sorted_on_disk(
        (each.job.submit, each.order, _job(each.job)) for each in follow_jobs(events, run)
    )
    if by_hand := sum(each.cause == "operator" for each in run.preemptions):
        trace.note(f"{by_hand} suspends were an operator's, which a replay does not repeat")


def _job(job: JobHistory) -> TraceJob:
    allocated = next((span.start for span in job.spans if span.activity != "pending"), None)
    return TraceJob(
        id=job.id,
        # The log cuts this to a second. At the latest, it follows all that it may have.
        submit=min(job.submit + 0.999, math.inf if allocated is None else allocated),
        start=allocated,
        run_seconds=round(job.seconds("running") or job.seconds("lost"), 3),
        cpus=job.cpus or 1,
        never_started=False,
        state=job.state,
        name=job.name,
        user=job.user,
        partition=job.partition,
        qos=job.qos,
        time_limit=job.time_limit,
        tokens=job.tokens,
        account=job.account,
        rank=job.rank,
        marks=tuple(_marks(job)),
    )


def _marks(job: JobHistory) -> Iterator[tuple[float, str]]:
    ran = [span for span in job.spans if span.activity == "running"]
    for number, span in enumerate(ran):
        yield span.start, "continue" if number else "begin"
    if ran and ran[-1].end == job.end:
        yield ran[-1].end, "done"
