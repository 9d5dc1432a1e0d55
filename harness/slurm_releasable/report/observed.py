"""What the plugin would have done and saved, from a log written under Mode=Observe."""

import statistics
from dataclasses import dataclass

from slurm_releasable.report.model import JobHistory, Observation, Run
from slurm_releasable.report.totals import HOUR


@dataclass(frozen=True, slots=True)
class WouldHave:
    """One handover. Its seconds are None for a job that the log never shows to start."""

    time: float
    job: str
    name: str
    account: str
    victims: tuple[str, ...]
    cause: str
    waited_seconds: float | None = None
    saved_seconds: float | None = None


@dataclass(frozen=True, slots=True)
class Observed:
    handovers: list[WouldHave]
    for_owners: int
    never_started: int
    saved_seconds: float
    saved_median: float | None
    suspended_seconds: float
    requeue_core_hours: float


def observed(run: Run) -> Observed | None:
    if run.observations is None:
        return None
    named = {job for each in run.observations for job in (each.job, *each.victims)}
    estimate = _Estimate({job.id: job for job in run.jobs if job.id in named})
    first: dict[str, Observation] = {}
    for each in run.observations:  # a job has a line for each of its resources
        first.setdefault(each.job, each)
    handovers = [estimate.hand_over(each) for each in first.values()]
    saved = [each.saved_seconds for each in handovers if each.saved_seconds is not None]
    return Observed(
        handovers=handovers,
        for_owners=sum(each.cause == "owner" for each in handovers),
        never_started=len(handovers) - len(saved),
        saved_seconds=sum(saved),
        saved_median=statistics.median(saved) if saved else None,
        suspended_seconds=estimate.suspended_seconds,
        requeue_core_hours=sum(estimate.work_at_stake.values()) / HOUR,
    )


class _Estimate:
    """Nobody was suspended, so several jobs may name one victim. They get it in turn."""

    def __init__(self, jobs: dict[str, JobHistory]) -> None:
        self.suspended_seconds = 0.0
        # By victim, the core-seconds that it had computed when it was first needed.
        self.work_at_stake: dict[str, float] = {}
        self._jobs = jobs
        self._lent_until: dict[str, float] = {}

    def hand_over(self, seen: Observation) -> WouldHave:
        job = self._jobs.get(seen.job)
        # A requeued job has had an earlier run.
        ran = (
            [s for s in job.spans if s.activity != "pending" and s.start >= seen.time]
            if job
            else []
        )
        if not job or not ran:
            return WouldHave(seen.time, seen.job, "", seen.account, seen.victims, seen.cause)
        start = ran[0].start
        would_start = max([seen.time, *(self._lent_until.get(name, 0) for name in seen.victims)])
        if would_start < start:
            for name in seen.victims:
                self._suspend(name, would_start, sum(span.end - span.start for span in ran))
        return WouldHave(
            *(seen.time, job.id, job.name, job.account, seen.victims, seen.cause),
            waited_seconds=start - job.submit,
            saved_seconds=max(0, start - would_start),
        )

    def _suspend(self, name: str, time: float, seconds: float) -> None:
        self._lent_until[name] = time + seconds
        self.suspended_seconds += seconds
        if (victim := self._jobs.get(name)) and name not in self.work_at_stake:
            spans = (span for span in victim.spans if span.activity in ("running", "lost"))
            done = sum(max(0, min(span.end, time) - span.start) for span in spans)
            self.work_at_stake[name] = done * victim.cpus
