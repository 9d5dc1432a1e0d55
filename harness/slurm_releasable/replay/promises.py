"""Hold a replay to the product's promises, from the jobs' processes and from Slurm's counts."""

from collections.abc import Iterator

from slurm_releasable.replay import accounts
from slurm_releasable.replay.policy import REQUEUE_DELAY
from slurm_releasable.replay.recording import ALLOCATED, Recording, SeenJob
from slurm_releasable.report.model import Run
from slurm_releasable.report.totals import tokens_in_use
from slurm_releasable.slurm.duration import parse_duration

_RESUME_SECONDS, _AGREE_SECONDS = 10, 30
_RELEASE_TIMEOUT = "300"
# A fast clock does not speed the machine up, so each deadline is this many real seconds longer.
_ALLOWANCE = 5
_MOST_REPORTED = 20
_BAD_ENDS = ("CANCELLED", "FAILED", "TIMEOUT", "PREEMPTED")


class Checker:
    """`check` is called after each look at the queue."""

    def __init__(self, recording: Recording, speed: float) -> None:
        self._recording = recording
        self._allowance = _ALLOWANCE * speed
        timeouts = [each.get("releasetimeout") for each in recording.plan.releasable.values()]
        self._longest_hold = max(_seconds(text or _RELEASE_TIMEOUT) for text in timeouts or [None])
        self._since: dict[str, float] = {}
        self._violations: dict[str, float] = {}
        self._busy_at = 0.0
        self.stalled = False

    def check(self) -> None:
        now = self._recording.time
        faults = dict(self._faults())
        self._since = {fault: self._since.get(fault, now) for fault in faults}
        for fault, seconds in faults.items():
            if seconds == 0 or now - self._since[fault] > seconds + self._allowance:
                self._violations.setdefault(fault, self._since[fault])
        active = self._recording.active.values()
        if not active or any(map(_makes_progress, active)):
            self._busy_at = now
        else:  # the clock may have skipped ahead to these jobs
            self._busy_at = max(self._busy_at, min(job.submitted for job in active))
        self.stalled = now - self._busy_at > REQUEUE_DELAY + 2 * (
            self._longest_hold + self._allowance
        )

    def _faults(self) -> Iterator[tuple[str, float]]:
        """What is wrong now, and for how long it may be."""
        recording = self._recording
        for name, (used, total) in recording.licenses.items():
            if used > total:
                yield f"Slurm counts {used} of {total} {name} in use", 0
            elif used and not recording.active:
                yield f"Slurm counts {used} {name} in use with no job left", _RESUME_SECONDS
        allocated = [job for job in recording.active.values() if job.state in ALLOCATED]
        for job in allocated:
            name = f"job {job.planned.id}"
            if job.state == "CONFIGURING":
                yield f"{name} is held past ReleaseTimeout", self._longest_hold
            elif job.state == "RUNNING" and job.process == "stop":
                yield f"{name} is RUNNING, but its process is stopped", _AGREE_SECONDS
            elif job.state == "SUSPENDED" and _makes_progress(job):
                yield f"{name} is SUSPENDED, but its process runs", _AGREE_SECONDS
            elif job.state == "SUSPENDED" and self._could_resume(job, allocated):
                yield f"{name} stays suspended with its tokens and cores free", _RESUME_SECONDS
            elif job.state == "SUSPENDED" and self._could_take_back(job, allocated):
                yield f"{name} waits for borrowers that it could suspend", _RESUME_SECONDS

    def _could_take_back(self, job: SeenJob, allocated: list[SeenJob]) -> bool:
        plan = self._recording.plan
        if (
            self._recording.policy != "releasable"
            or not job.planned.tokens.keys() & plan.releasable
        ):
            return False
        staying = [other for other in allocated if not self._is_borrower(other, job)]
        return len(staying) < len(allocated) and self._fits(job, staying)

    def _is_borrower(self, job: SeenJob, victim: SeenJob) -> bool:
        """It took tokens while the victim was stopped, goes after it, and can be suspended."""
        stops = victim.times("stop")
        if job.state != "RUNNING" or not _makes_progress(job) or not stops:
            return False
        # Between accounts, the shares decide who borrows.
        if accounts.matter(self._recording.plan) and job.planned.account != victim.planned.account:
            return False
        start, victims_start = job.start or 0, victim.start or 0
        # A process hears of its resume late, perhaps after the victim has heard of its stop.
        took = max([start, *(time - self._allowance for time in job.times("continue"))])
        return (
            took > stops[-1]
            and (victim.planned.rank, -victims_start) > (job.planned.rank, -start)
            and not self._recording.plan.partitions[job.planned.partition].protected
        )

    def _could_resume(self, job: SeenJob, allocated: list[SeenJob]) -> bool:
        """Only where that is certain: Slurm does not show who has which core or first claim."""
        return all(each.state == "SUSPENDED" for each in allocated) or self._fits(job, allocated)

    def _fits(self, job: SeenJob, allocated: list[SeenJob]) -> bool:
        if any(o.planned.rank > job.planned.rank and o.nodes & job.nodes for o in allocated):
            return False
        plan = self._recording.plan
        return all(
            not plan.site.is_gres(name)
            and sum(each.planned.tokens.get(name, 0) for each in allocated) <= plan.pools[name]
            for name in job.planned.tokens
        )

    def violations(self, run: Run, finished: bool) -> list[str]:
        found = dict(self._violations)
        for name, size in run.pools.items():
            for time, used in tokens_in_use(run, name):
                if used > size:
                    found.setdefault(f"running jobs hold {used} of {size} {name}", time)
        for index, job in self._recording.jobs.items():
            if (
                job.state in _BAD_ENDS
                and job.process != "done"
                and self._recording.took_part(index)
            ):
                found[f"job {job.planned.id} is {job.state} after a handover"] = job.end or 0
        if finished:
            found |= {fault: since for fault, since in self._since.items() if fault not in found}
        if self.stalled:
            for job in self._recording.active.values():
                if job.state != "PENDING":
                    found[f"job {job.planned.id} is stranded in {job.state}"] = self._busy_at
        listed = [f"at {time:.0f} s, {fault}" for fault, time in found.items()]
        return listed[:_MOST_REPORTED]


def _seconds(text: str) -> int:
    """A time in releasable.conf, where a bare number is seconds. The plugin reports a bad one."""
    try:
        return int(text) if text.isdecimal() else parse_duration(text) or 0
    except ValueError:
        return 0


def _makes_progress(job: SeenJob) -> bool:
    return job.process in ("begin", "continue")
