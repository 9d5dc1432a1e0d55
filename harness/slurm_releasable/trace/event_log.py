"""The plugin's own event log as a trace."""

import math
from collections.abc import Iterator

from slurm_releasable.report.from_events import run_from_events
from slurm_releasable.report.model import JobHistory
from slurm_releasable.slurm.events import parse_events
from slurm_releasable.trace.model import Trace, TraceJob


def read(trace: Trace, lines: Iterator[tuple[int, str]]) -> Iterator[TraceJob]:
    trace.format = "event-log"
    text = "".join(f"{line}\n" for _, line in lines)
    events = parse_events(text, on_skip=lambda line, cause: trace.skip(cause, line))
    run = run_from_events(events, trace.path.name)
    trace.pools = run.pools
    trace.notes += run.notes
    if by_hand := sum(each.cause == "operator" for each in run.preemptions):
        trace.note(f"{by_hand} suspends were an operator's, which a replay does not repeat")
    origin = run.origin or 0
    for job in run.jobs:
        allocated = next((span.start for span in job.spans if span.activity != "pending"), None)
        yield TraceJob(
            id=job.id,
            # The log cuts this to a second. At the latest, it follows all that it may have.
            submit=origin + min(job.submit + 0.999, math.inf if allocated is None else allocated),
            start=None if allocated is None else origin + allocated,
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
            marks=tuple((origin + time, mark) for time, mark in _marks(job)),
        )


def _marks(job: JobHistory) -> Iterator[tuple[float, str]]:
    ran = [span for span in job.spans if span.activity == "running"]
    for number, span in enumerate(ran):
        yield span.start, "continue" if number else "begin"
    if ran and ran[-1].end == job.end:
        yield ran[-1].end, "done"
