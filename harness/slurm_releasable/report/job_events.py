"""Follow each job through the event log. Times here are seconds since the epoch."""

import math
import sys
from collections.abc import Iterator
from dataclasses import dataclass

from slurm_releasable.report.model import Activity, Charge, JobHistory, Preemption
from slurm_releasable.slurm.events import Event

_REQUEUE_STATES = {"REQUEUED", "PENDING", "REQUEUE_HOLD"}
_MAY_START_AGAIN = {"PREEMPTED", "NODE_FAIL"}
_ACTIVITY_AFTER: dict[str, Activity] = {
    "hold": "held",
    "launch": "running",
    "drain": "suspended",
    "release": "suspended",
    "wait": "suspended",
    "resume": "running",
}
_ACTIVITY_BEFORE: dict[str, Activity] = {
    **dict.fromkeys(("hold", "launch", "rollback"), "held"),
    **dict.fromkeys(("drain", "end", "use"), "running"),
    **dict.fromkeys(("release", "wait", "reacquire", "resume"), "suspended"),
}


@dataclass(slots=True)
class Followed:
    """`order` counts the jobs as the log first names them. `activity` is None after the end."""

    job: JobHistory
    order: int
    activity: Activity | None
    since: float
    began_before_log: bool = False
    rolled_back: bool = False
    may_be_cancelled: bool = False
    """It was requeued, and the log does not show the end of a job that is pending."""
    # While it is suspended: the time by which it had surely stopped.
    stopped_by: float = math.inf

    def move(self, activity: Activity | None, time: float) -> None:
        assert self.activity
        self.job.enter(self.activity, self.since, time)
        self.activity, self.since = activity, time


class JobFollower:
    """Takes events in order of time, and keeps only the jobs that have not ended."""

    def __init__(self) -> None:
        self.preemptions: list[Preemption] = []
        self._first_time: float | None = None
        self._time = 0.0
        self._jobs: dict[int, Followed] = {}
        self._ended: list[int] = []
        # Job ids start over when a controller loses its state.
        self._uses: dict[int, int] = {}
        self._count = 0

    def id_of(self, number: int) -> str:
        uses = self._uses.get(number, 1)
        return f"{number}#{uses}" if uses > 1 else str(number)

    def id_of_pending(self, number: int) -> str:
        """The id that a job will have once it starts."""
        known = self._jobs.get(number)
        if number not in self._uses or (known and not _is_over(known)):
            return self.id_of(number)
        return f"{number}#{self._uses[number] + 1}"

    def add(self, event: Event) -> Iterator[Followed]:
        """Gives the jobs that ended before the event. An end has a line for each resource."""
        if self._first_time is None:
            self._first_time = event.time
        if event.time > self._time and self._ended:
            yield from [self._jobs.pop(number) for number in self._ended]
            self._ended.clear()
        self._time = event.time
        if event.job is None or (event.event != "start" and event.event not in _ACTIVITY_BEFORE):
            return
        earlier = self._jobs.get(event.job)
        if event.event == "start" and earlier and _is_over(earlier):
            self._ended.remove(event.job)
            yield self._jobs.pop(event.job)
        if event.event == "start":
            self._start(event, event.job)
        elif event.job not in self._uses and (event.event != "use" or event.count):
            self._join_midway(event, event.job, self._first_time)
        if followed := self._jobs.get(event.job):
            _take_facts(followed, event)
            if followed.activity:
                self._advance(followed, event)
                if _is_over(followed):
                    self._ended.append(event.job)

    def finish(self, time: float) -> Iterator[Followed]:
        for followed in self._jobs.values():
            if followed.activity == "pending" and followed.may_be_cancelled:
                followed.job.state = "REQUEUED"
                followed.move(None, followed.since)
            elif activity := followed.activity:
                followed.job.state = "CONFIGURING" if activity == "held" else activity.upper()
                followed.move(None, time)
            yield followed

    def _new(self, number: int, activity: Activity, since: float) -> Followed:
        self._uses[number] = self._uses.get(number, 0) + 1
        self._count += 1
        job = JobHistory(self.id_of(number), since)
        self._jobs[number] = Followed(job, self._count, activity, since)
        return self._jobs[number]

    def _join_midway(self, event: Event, number: int, first_time: float) -> None:
        activity = _ACTIVITY_BEFORE[event.event]
        since = event.time if activity == "held" or event.event == "use" else first_time
        self._new(number, activity, since).began_before_log = True

    def _start(self, event: Event, number: int) -> None:
        submit = event.number("submit")
        # The log has whole seconds here; a job that started at once did not wait a fraction.
        # One without -L waited for no token, and is logged only when its checkouts are found.
        at_once = submit is None or event.time - submit < 1 or event.whole("requested") == 0
        since = event.time if at_once or submit is None else submit
        followed = self._jobs.get(number) or self._new(number, "pending", since)
        job = followed.job
        if job.end is not None:
            followed.activity, followed.since, job.end = "pending", job.end, None
            job.lose_work()
        elif followed.began_before_log and not job.spans:
            followed.began_before_log = False  # its hold was only logged ahead of its start
            job.submit = min(since, followed.since)
            job.enter("pending", job.submit, followed.since)
        if followed.activity == "pending":
            followed.move("running", event.time)
        job.name = event.text("name")
        job.user, job.partition, job.qos = (
            sys.intern(event.text(key)) for key in ("user", "partition", "qos")
        )
        job.rank, job.cpus = event.whole("rank") or 0, event.whole("cpus") or 0
        job.time_limit = event.whole("time_limit")

    def _advance(self, followed: Followed, event: Event) -> None:
        name, activity = event.event, followed.activity
        if activity == "suspended":
            _place_stop(followed, event)
        if name == "hold" and activity == "running":
            followed.activity = "held"
        elif name == "rollback" and event.action == "suspend":
            # It keeps its allocation, but has never run: to its user it is still pending.
            followed.rolled_back = True
            followed.move("pending", event.time)
        elif name in ("end", "rollback"):
            followed.rolled_back = False
            _end(followed, event, event.text("state") or "CANCELLED")
        elif name == "use" and activity == "running" and _has_checked_all_in(followed.job):
            _end(followed, event, "CHECKED_IN")
        elif followed.rolled_back and name not in ("hold", "launch"):
            return
        elif after := _ACTIVITY_AFTER.get(name):
            followed.rolled_back &= name != "launch"
            if after == "suspended" and activity == "running":
                self._preempted(followed, event)
            # A held job can wait as well, and stays held.
            if after != activity and not (name == "wait" and activity == "held"):
                followed.move(after, event.time)

    def _preempted(self, victim: Followed, event: Event) -> None:
        victim.stopped_by = math.inf if event.event == "drain" else event.time
        # A drain is logged ahead of its preemptor's start.
        id_of = self.id_of_pending if event.event == "drain" else self.id_of
        preemptor = None if event.other is None else id_of(event.other)
        cause = sys.intern(event.cause or "")
        self.preemptions.append(Preemption(event.time, victim.job.id, preemptor, "suspend", cause))


def _is_over(followed: Followed) -> bool:
    return followed.activity is None and followed.job.state not in _MAY_START_AGAIN


def _take_facts(followed: Followed, event: Event) -> None:
    job = followed.job
    job.account = sys.intern(event.text("account") or job.account)
    if not event.resource or event.count is None:
        return
    resource, requested = sys.intern(event.resource), event.whole("requested")
    if event.event == "start" and (owner := event.text("owner")):
        job.owners = {**(job.owners or {}), resource: sys.intern(owner)}
    # A start is a change of charge only for a job without -L, or after an earlier run.
    if event.event == "use" or (event.event == "start" and (requested == 0 or job.charges)):
        checked_out = event.count if requested == 0 else None
        if event.event == "use":
            # What a stopped job has let go says nothing of its use once it runs again.
            checked_out = event.whole("checked_out") if followed.activity == "running" else None
        asked = event.count if requested is None else requested
        job.charges = job.charges or []
        job.charges.append(Charge(event.time, resource, event.count, asked, checked_out))
    if event.count:
        job.tokens[resource] = max(event.count, job.tokens.get(resource, 0) if job.charges else 0)


def _has_checked_all_in(job: JobHistory) -> bool:
    """The log says no more of a job without -L that has no checkout left."""
    charges = {charge.resource: charge.tokens for charge in job.charges or ()}
    return bool(charges) and not any(charges.get(resource, 1) for resource in job.tokens)


def _place_stop(victim: Followed, event: Event) -> None:
    """A victim runs on while its preemptor's nodes boot. Only a later line says when it stopped."""
    spans, seconds = victim.job.spans, event.number("suspended_seconds")
    if event.event == "release":
        victim.stopped_by = min(victim.stopped_by, event.time)
    if seconds is None or not spans or spans[-1].activity != "running":
        return
    if event.event == "end":  # which gives the sum of all its suspensions
        seconds = max(0, seconds - victim.job.seconds("suspended"))
    stop = min(event.time - seconds, victim.stopped_by)
    if stop > victim.since + 1:
        victim.job.enter("running", victim.since, stop)
        victim.since = victim.stopped_by = stop
    elif event.event == "release":
        victim.stopped_by = victim.since


def _end(followed: Followed, event: Event, state: str) -> None:
    if state in _REQUEUE_STATES or event.action == "requeue":
        followed.move("pending", event.time)
        followed.may_be_cancelled = True
        followed.job.lose_work()
    else:
        followed.move(None, event.time)
        followed.job.state, followed.job.end = sys.intern(state), event.time
