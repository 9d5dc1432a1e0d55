"""A job's wait as `status` reports it: the jobs, the latest time, and what that time leaves out."""

import math
from dataclasses import dataclass, field

from slurm_releasable.site.forecast import Forecast, Wait
from slurm_releasable.site.live import Job
from slurm_releasable.site.queue import Queue
from slurm_releasable.slurm.duration import format_duration
from slurm_releasable.slurm.releasable_conf import ReleasableConf

_MOST_LISTED = 16


@dataclass(frozen=True)
class Blocker:
    """`latest_end` is None if no time limit bounds it."""

    id: int
    label: str
    user: str
    state: str
    latest_end: float | None


@dataclass(frozen=True)
class Outlook:
    """`blockers` are the first of `blocker_count` to end. Without a `latest`, `caveats` say why."""

    blockers: list[Blocker] = field(default_factory=list)
    blocker_count: int = 0
    latest: float | None = None
    caveats: list[str] = field(default_factory=list)


def setting_for(job: Job, conf: ReleasableConf | None, key: str) -> list[float]:
    """A key's value for each releasable resource of the job."""
    tokens = job.record.tokens if job.record else {}
    resources = conf.resources if conf else []
    return [each.effective(key) for each in resources if each.tres in tokens]


class Outlooks:
    def __init__(self, queue: Queue, conf: ReleasableConf | None, partial: bool) -> None:
        """`partial` says that PrivateData may hide jobs."""
        self._queue, self._conf, self._partial = queue, conf, partial
        self._forecast = Forecast(queue)
        self._jobs = {job.id: job for job in queue.jobs}

    def of(self, job: Job) -> Outlook:
        wait = self._forecast.wait(job)
        if wait is None:
            return Outlook()
        first = sorted(wait.ends, key=lambda number: (wait.ends[number], number))[:_MOST_LISTED]
        blockers = [self._blocker(number, wait.ends[number]) for number in first]
        if job.record and job.record.phase == "HOLDING":
            return Outlook(blockers, len(wait.ends), _finite(wait.until), [_hold_caveat(job, wait)])
        if reason := self._why_no_time(wait):
            return Outlook(blockers, len(wait.ends), None, [reason])
        return Outlook(blockers, len(wait.ends), wait.until, self._caveats(job, wait))

    def _blocker(self, number: int, end: float) -> Blocker:
        job = self._jobs[number]
        return Blocker(number, job.label, job.user, job.state, _finite(end))

    def _why_no_time(self, wait: Wait) -> str | None:
        if self._partial and (wait.lacks_tokens or not wait.ends):
            return "it may wait for jobs that PrivateData hides"
        if wait.lacks_tokens:
            return (
                "the end of every job would not free enough tokens; the rest are used outside "
                "Slurm, withheld or kept as Headroom, or the pool is too small"
            )
        if not wait.ends:
            return "no job's time limit bounds this wait"
        if math.isfinite(wait.until):
            return None
        endless = [self._jobs[number] for number, end in wait.ends.items() if math.isinf(end)]
        job = min(endless, key=lambda each: (not self._is_unlimited(each), each.id))
        if self._is_unlimited(job):
            return f"job {job.label} has no time limit"
        return f"job {job.label} does not run now, and no time limit says when it will"

    def _is_unlimited(self, job: Job) -> bool:
        return math.isinf(job.time_limit + self._queue.ranks.partition(job).overtime)

    def _caveats(self, job: Job, wait: Wait) -> list[str]:
        caveats = []
        if max(wait.ends.values()) > wait.until:
            caveats.append("it does not need all of these jobs to end")
        if any(self._jobs[number].state == "SUSPENDED" for number in wait.ends):
            caveats.append("the time includes the wait of the jobs that are suspended themselves")
        if job.state != "PENDING":
            caveats.append(self._further_jobs(job))
        else:
            caveats.append(
                "that is when its tokens are free; it also needs nodes, and jobs ahead of it in "
                "the queue go first"
            )
        if wait.counts_on_share:
            caveats.append("it then keeps its account within its share, and borrowers give way")
        elif wait.counts_on_preempting:
            caveats.append("it must then preempt jobs of lower rank, which may be protected")
        caveats += self._beyond_slurm(job)
        if self._partial:
            caveats.append("jobs that PrivateData hides can make it later")
        if self._queue.ranks.qos == {}:
            caveats.append(
                "the QOS cannot be read from slurmdbd, so every job is taken to keep its tokens"
            )
        return caveats

    def _beyond_slurm(self, job: Job) -> list[str]:
        queue, caveats = self._queue, []
        if any(map(job.uses, queue.servers)):
            caveats.append("more use outside Slurm, or beyond jobs' requests, can make it later")
        elif any(map(job.uses, queue.unseen_servers)):
            unseen = "the license server's count" if self._conf else "any license server or owners"
            caveats.append(f"it leaves out {unseen}, which cannot be read on this host")
        if any(map(job.uses, queue.ownership.owners)):
            caveats.append("an account that takes its share back can make it later")
        return caveats

    def _further_jobs(self, victim: Job) -> str:
        further = "further jobs that outrank it can take its tokens first"
        most = min(setting_for(victim, self._conf, "MaxSuspendTime"), default=math.inf)
        if math.isinf(most):
            return further
        limit = f"MaxSuspendTime={format_duration(most)}"
        left = most - (self._queue.now - victim.start - victim.time_used)
        if left <= 0:
            return f"it has reached {limit}, so no further job starts on its tokens"
        return f"{further}, until it reaches {limit} in {format_duration(left)}"


def _hold_caveat(job: Job, wait: Wait) -> str:
    if job.record and job.record.cause == "boot":
        return "no job's time limit bounds the boot of its nodes"
    if job.record and job.record.cause == "memory":
        return "ReleaseTimeout ends the hold by then, unless memory is still moving to swap"
    when = "by then" if math.isfinite(wait.until) else "at a time that cannot be read here"
    return f"ReleaseTimeout ends the hold {when}; without its tokens, it tries again later"


def _finite(time: float) -> float | None:
    return time if math.isfinite(time) else None
