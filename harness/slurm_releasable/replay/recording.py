"""What the player reports of one replay, and the run that results."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from slurm_releasable.replay import accounts
from slurm_releasable.replay.plan import Plan, PlannedJob
from slurm_releasable.report.model import Activity, JobHistory, Preemption, Run, ShareChange
from slurm_releasable.slurm.hostlist import expand_hosts

ALLOCATED = ("CONFIGURING", "RUNNING", "SUSPENDED", "COMPLETING")
_ACTIVE = ("PENDING", "REQUEUED", *ALLOCATED)
_FOR_TOKENS = ("preempted", "reclaimed", "owner")
_ACTIVITY_AFTER: dict[str, Activity | None] = {
    "hold": "held",
    "rollback": "pending",
    "begin": "running",
    "stop": "suspended",
    "continue": "running",
    "killed": "pending",
    "done": None,
}


@dataclass
class SeenJob:
    """A job as Slurm last showed it, and the marks that its process and the plugin left."""

    planned: PlannedJob
    submitted: float
    state: str = "PENDING"
    reason: str = ""
    start: float | None = None
    end: float | None = None
    nodes: frozenset[str] = frozenset()
    process: str = ""
    marks: list[tuple[float, str]] = field(default_factory=list)
    requeues: list[tuple[float, int | None]] = field(default_factory=list)

    def times(self, mark: str) -> list[float]:
        return [time for time, what in self.marks if what == mark]

    def seconds_left(self, now: float) -> float:
        return max(0, self.planned.run_seconds - _history(self, 0, now).seconds("running"))


class Recording:
    def __init__(self, plan: Plan, policy: str) -> None:
        self.plan, self.policy = plan, policy
        self.jobs: dict[int, SeenJob] = {}
        self.active: dict[int, SeenJob] = {}
        self.refused: list[str] = []
        self.time = 0.0
        self.licenses: dict[str, list[int]] = {}
        self.loads: list[float] = []
        self._drains: dict[tuple[float, int], tuple[int | None, str]] = {}

    def add(self, message: dict[str, Any]) -> None:
        kind, index = message["kind"], message.get("job", -1)
        if kind == "poll":
            self.time, self.licenses = message["time"], message["licenses"]
            self.loads.append(message["load"])
        elif kind == "refused":
            self.refused.append(f"{self.plan.jobs[index].id}: {message['message']}")
        elif kind == "submitted":
            self.jobs[index] = self.active[index] = SeenJob(self.plan.jobs[index], message["time"])
        elif job := self.jobs.get(index):
            self._add_to_job(kind, index, job, message)

    def _add_to_job(self, kind: str, index: int, job: SeenJob, message: dict[str, Any]) -> None:
        what = message.get("what", "")
        if kind == "state":
            job.state, job.reason = message["state"], message["why"]
            if job.state != "PENDING" and message["start"] is not None:
                job.start, job.end = message["start"], message["end"]
                job.nodes = frozenset(expand_hosts(message["nodes"])) or job.nodes
            if job.state not in _ACTIVE:
                del self.active[index]
        elif kind == "requeued":
            job.requeues.append((message["time"], message["other"]))
        elif kind == "event" and what == "drain":
            self._drains[message["time"], index] = (message["other"], message["why"] or "")
        elif kind == "event" and what in ("hold", "launch", "rollback"):
            job.marks.append((message["time"], what))
        # Slurm sends SIGCONT before it kills, which a job cannot tell from a resume.
        elif kind == "process" and not (self.policy == "requeue" and what in ("stop", "continue")):
            job.marks.append((message["time"], what))
            job.process = what

    def as_run(self) -> Run:
        lowest = min(job.rank for job in self.plan.jobs)
        now = max([self.time, *(time for job in self.jobs.values() for time, _ in job.marks)])
        run = Run(self.policy, pools=dict(self.plan.pools), preemptions=self._preemptions())
        run.jobs = [_history(job, lowest, now) for job in self.jobs.values()]
        if accounts.matter(self.plan):
            run.shares = list(_shares(self.plan))
            for history in run.jobs:
                history.owners = _owners(self.plan, history)
        if self.refused:
            run.notes.append(
                f"jobs that Slurm refused: {len(self.refused)}; first {self.refused[0]}"
            )
        if failed := [job for job in run.jobs if job.end is not None and job.state != "COMPLETED"]:
            run.notes.append(f"failed jobs: {len(failed)}; first {failed[0].id}: {failed[0].state}")
        return run

    def took_part(self, index: int) -> bool:
        """Whether the job was a victim, a borrower that was suspended, or a preemptor."""
        drains = ((job, cause) for (_, job), (_, cause) in self._drains.items())
        drained = any(job == index and cause in _FOR_TOKENS for job, cause in drains)
        return drained or bool(self.jobs[index].times("hold"))

    def _id(self, index: int | None) -> str | None:
        return None if index is None else self.plan.jobs[index].id

    def _preemptions(self) -> list[Preemption]:
        found = [
            Preemption(time, self.plan.jobs[index].id, self._id(other), "suspend", cause)
            for (time, index), (other, cause) in self._drains.items()
        ]
        for job in self.jobs.values():
            victim = job.planned.id
            previous = 0.0
            for noticed, other in job.requeues:
                # Slurm's log is read late, and a job that had not begun leaves no mark.
                time = max(
                    (t for t in job.times("killed") if previous < t <= noticed), default=noticed
                )
                found.append(Preemption(time, victim, self._id(other), "requeue", "preempted"))
                previous = noticed
            # The plugin logs nothing of a job that has no tokens to give up.
            if self.policy != "releasable" or not job.planned.tokens.keys() & self.plan.releasable:
                for time in job.times("stop"):
                    preemptor = self._took_cores(job, time)
                    found.append(Preemption(time, victim, preemptor, "suspend", "cores"))
        return sorted(found, key=lambda each: each.time)

    def _took_cores(self, victim: SeenJob, time: float) -> str | None:
        """Slurm does not say, so it is the higher-ranked job that started there nearest in time."""
        candidates = [
            (abs(job.start - time), job.planned.id)
            for job in self.jobs.values()
            if job.start is not None
            and job.planned.rank > victim.planned.rank
            and job.nodes & victim.nodes
        ]
        return min(candidates)[1] if candidates else None


def _shares(plan: Plan) -> Iterator[ShareChange]:
    for name, pool in plan.pools.items():
        for owner in accounts.owners(plan, name):
            above = accounts.owner_of(plan, name, plan.site.parents.get(owner.account, ""))
            yield ShareChange(0, name, owner.account, above, owner.tokens(pool), pool)


def _owners(plan: Plan, job: JobHistory) -> dict[str, str]:
    found = ((name, accounts.owner_of(plan, name, job.account)) for name in job.tokens)
    return {name: owner for name, owner in found if owner}


def _history(job: SeenJob, lowest_rank: int, now: float) -> JobHistory:
    planned = job.planned
    history = JobHistory(
        planned.id,
        planned.submit,
        name=planned.name,
        user=planned.user,
        account=planned.account,
        partition=planned.trace_partition or planned.partition,
        rank=planned.rank,
        urgent=planned.rank > lowest_rank,
        cpus=planned.cpus,
        tokens=planned.tokens,
        state=job.state,
    )
    activity: Activity | None = "pending"
    since = planned.submit
    for time, mark in sorted(job.marks, key=lambda each: each[0]):
        # A job that is requeued just as it is done begins again.
        if (activity or mark == "begin") and mark in _ACTIVITY_AFTER:
            history.enter(activity or "pending", since, time)
            activity, since = _ACTIVITY_AFTER[mark], max(since, time)
            if mark in ("killed", "begin"):
                history.lose_work()
    if activity is None:
        history.state, history.end = "COMPLETED", since
    elif job.state in _ACTIVE:
        history.enter(activity, since, now)
    else:
        history.end = max(since, job.end or since)
        history.enter(activity, since, history.end)
    return history
