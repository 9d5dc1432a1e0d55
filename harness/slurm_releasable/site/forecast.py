"""Whom a job waits for, and when that is over if every job runs to its time limit.

Each job that has tokens, or is a victim with a claim to them, keeps them until some time. A waiting
job can go on once enough of those that it cannot suspend have ended. Victims are reckoned in the
order in which they resume, so each one's end is known to the jobs behind it.
"""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from slurm_releasable.site.explain import SCHEDULER_REASONS
from slurm_releasable.site.live import Count, Job
from slurm_releasable.site.ranks import Ranks

# A resource and, for a GRES, its node.
Pool = tuple[str, str]

_LENT = ("DRAINING", "RELEASED", "WAITING")
_ALLOCATED = ("RUNNING", "SUSPENDED", "CONFIGURING", "COMPLETING")
_ENDED_BY_OTHER_JOBS = {
    *("", "preempted", "reclaimed", "recovered", "cores", "tokens", "limit", "backoff"),
    *("no-victims", "protected", "reservation", "claimed", "quiesced"),
}


@dataclass(frozen=True)
class Queue:
    """What the reckoning goes by. `pools` has Slurm's counts, with no withheld token as free."""

    now: float
    jobs: list[Job]
    pools: dict[Pool, Count]
    ranks: Ranks
    cpus: dict[int, dict[str, set[int]]] = field(default_factory=dict)
    release_timeout: Callable[[Job], float] = lambda job: math.inf
    hands_over: bool = True
    """False under Mode=Quiesce and Mode=Observe, where no job is suspended for tokens."""


@dataclass(frozen=True)
class Wait:
    """`ends` has the jobs waited for, each with its latest end. A time may be infinite."""

    ends: dict[int, float]
    until: float
    lacks_tokens: bool = False
    """The end of every job that is shown would not free enough."""
    counts_on_preempting: bool = False


def is_lent(job: Job) -> bool:
    return job.state != "PENDING" and job.record is not None and job.record.phase in _LENT


def is_charged(job: Job) -> bool:
    gave_up = job.record is not None and "lent" in job.record.flags
    return job.state in _ALLOCATED and not is_lent(job) and not gave_up


class Forecast:
    def __init__(self, queue: Queue) -> None:
        self._queue = queue
        self._ranks = queue.ranks
        self._resources = {resource for resource, _ in queue.pools}
        allocated = [job for job in queue.jobs if job.state in _ALLOCATED]
        self._jobs = {job.id: job for job in allocated}
        self._tokens = {job.id: self._tokens_of(job) for job in allocated}
        self._ends = {job.id: self._end_of(job) for job in allocated}
        self._users: dict[Pool, list[Job]] = {pool: [] for pool in queue.pools}
        for job in filter(is_charged, allocated):
            self._add_user(job)
        # What is neither free nor a known job's never comes free, as far as we can tell.
        self._usable = {
            pool: min(count.total, count.free + self._sum(pool, self._users[pool]))
            for pool, count in queue.pools.items()
        }
        self._victims: dict[int, Wait] = {}
        self._alike: dict[object, Wait | None] = {}
        for victim in sorted(filter(is_lent, allocated), key=self._resume_order):
            self._reckon_victim(victim)

    def wait(self, job: Job) -> Wait | None:
        """None if the job does not wait, or waits for something other than jobs."""
        if job.state == "PENDING":
            if job.reason not in SCHEDULER_REASONS | {"Priority"}:
                return None
            wants = self._wants(job)
            key = (job.partition, job.qos, _cause(job), tuple(wants.items()))
            if key not in self._alike:
                self._alike[key] = self._reckon_pending(job, wants)
            return self._alike[key]
        if job.record and job.record.phase == "HOLDING":
            draining = [each for each in self._jobs.values() if self._drains_for(each, job)]
            return Wait({each.id: self._ends[each.id] for each in draining}, self._hold_ends(job))
        return self._victims.get(job.id)

    def _reckon_victim(self, victim: Job) -> None:
        if _cause(victim) == "operator":
            return  # It has no claim.
        if _cause(victim) in _ENDED_BY_OTHER_JOBS:
            wait = self._victims[victim.id] = self._victim_s_wait(victim)
            self._ends[victim.id] = wait.until + self._time_left(victim)
            self._delay_borrowers(victim, wait.until)
        needs = self._tokens[victim.id].items()
        could_fit = all(need <= self._queue.pools[pool].total for pool, need in needs)
        if could_fit and _cause(victim) != "backoff":
            self._add_user(victim)

    def _victim_s_wait(self, victim: Job) -> Wait:
        needs = self._tokens[victim.id]
        wait = self._tokens_come(needs, lambda other: not self._borrows(other, victim))
        # Each of these must end, however many tokens come free before.
        others = list(self._on_its_cores(victim))
        if _cause(victim) == "limit":
            sharing = (other for pool in needs for other in self._users[pool])
            others += [other for other in sharing if not self._borrows(other, victim)]
        if (preemptor := self._preemptor(victim)) and is_charged(preemptor):
            others.append(preemptor)
        ends = {other.id: self._ends[other.id] for other in others}
        return Wait(wait.ends | ends, max([wait.until, *ends.values()]), wait.lacks_tokens)

    def _reckon_pending(self, job: Job, wants: dict[Pool, int]) -> Wait | None:
        free = {pool[0] for pool, need in wants.items() if need <= self._queue.pools[pool].free}
        is_short = _cause(job) or free != {name for name, _ in wants}
        if not is_short or _cause(job) not in _ENDED_BY_OTHER_JOBS:
            return None
        without_victims = self._tokens_come(wants, lambda other: True)
        wait = self._tokens_come(wants, lambda other: not self._may_preempt(job, other))
        if not wait.ends and not wait.lacks_tokens:
            # By rank it could start. If the plugin refuses it, we cannot tell who is protected.
            return without_victims if _cause(job) and without_victims.ends else None
        return Wait(wait.ends, wait.until, wait.lacks_tokens, wait.until < without_victims.until)

    def _tokens_come(self, needs: dict[Pool, int], keeps: Callable[[Job], bool]) -> Wait:
        ends: dict[int, float] = {}
        until, lacks_tokens = self._queue.now, False
        for pool, need in needs.items():
            keepers = sorted(filter(keeps, self._users[pool]), key=lambda job: self._ends[job.id])
            short = need + self._sum(pool, keepers) - self._usable[pool]
            if short > 0:
                ends |= {job.id: self._ends[job.id] for job in keepers}
            for job in keepers:
                if short > 0:
                    until = max(until, self._ends[job.id])
                    short -= self._tokens[job.id][pool]
            lacks_tokens |= short > 0
        return Wait(ends, math.inf if lacks_tokens else until, lacks_tokens)

    def _delay_borrowers(self, victim: Job, resumes: float) -> None:
        """A borrower that the victim may have to suspend ends later by the victim's time."""
        delayed = set()
        for pool, need in self._tokens[victim.id].items():
            alive = [job for job in self._users[pool] if self._ends[job.id] > resumes]
            if need + self._sum(pool, alive) > self._usable[pool]:
                delayed |= {job.id for job in alive if self._borrows(job, victim)}
        for number in delayed:
            self._ends[number] += self._time_left(victim)

    def _borrows(self, job: Job, victim: Job) -> bool:
        is_suspendable = self._queue.hands_over and self._ranks.preempt_mode(job) == "suspend"
        # A job that has never run has lent nothing.
        if is_lent(job) or not is_suspendable or _cause(victim) == "backoff":
            return False
        resumed = job.record.since if job.record and job.record.suspends else None
        if max(job.start, resumed or 0) < _suspended_at(victim):
            return False
        if self._ranks.outranks(victim, job):
            return True
        is_older = (victim.start, victim.id) < (job.start, job.id)
        if not is_older or self._ranks.outranks(job, victim):
            return False
        return not self._keeps_its_turn(job, victim)

    def _keeps_its_turn(self, equal: Job, victim: Job) -> bool:
        """An equal that was suspended first runs on, if the two can fit together."""
        if not equal.record or not equal.record.owed or equal.record.owed > _suspended_at(victim):
            return False
        return all(
            need + self._tokens[equal.id].get(pool, 0) <= self._queue.pools[pool].total
            for pool, need in self._tokens[victim.id].items()
        )

    def _may_preempt(self, job: Job, other: Job) -> bool:
        is_preemptable = self._queue.hands_over and self._ranks.preempt_mode(other) != "off"
        return is_preemptable and self._ranks.outranks(job, other)

    def _on_its_cores(self, victim: Job) -> Iterable[Job]:
        own = self._queue.cpus.get(victim.id, {})
        for other in self._jobs.values() if own else ():
            theirs = self._queue.cpus.get(other.id, {})
            if other is victim or not any(own[n] & theirs[n] for n in own.keys() & theirs.keys()):
                continue
            if self._ranks.takes_cores(other, victim) and _cause(other) != "operator":
                yield other

    def _preemptor(self, victim: Job) -> Job | None:
        """The job that it is suspended for, while that is what keeps it."""
        if not victim.record or victim.record.phase == "WAITING" or _cause(victim) == "backoff":
            return None
        return self._jobs.get(victim.record.for_job or 0)

    def _drains_for(self, job: Job, held: Job) -> bool:
        """A victim drains until its tokens are really free, and so does a job that completes."""
        drains = job.state == "COMPLETING" or (job.record and job.record.phase == "DRAINING")
        return bool(drains and self._tokens[job.id].keys() & self._tokens[held.id].keys())

    def _resume_order(self, victim: Job) -> tuple[int, float, int]:
        return -self._ranks.rank(victim), _suspended_at(victim), victim.id

    def _hold_ends(self, job: Job) -> float:
        """A boot or a restart starts the timeout anew, and the record does not say when."""
        is_booting = _cause(job) == "boot"
        return math.inf if is_booting else self._queue.now + self._queue.release_timeout(job)

    def _end_of(self, job: Job) -> float:
        phase = job.record.phase if job.record else None
        if job.state == "COMPLETING":
            return self._queue.now
        if phase == "HOLDING":
            return self._hold_ends(job) + self._time_left(job)
        if is_lent(job) or (job.state == "SUSPENDED" and phase != "REACQUIRING"):
            return math.inf  # Its time limit stands still.
        return self._queue.now + self._time_left(job)

    def _time_left(self, job: Job) -> float:
        limit = job.time_limit + self._ranks.partition(job).overtime
        if math.isinf(limit) or (job.record and "unlaunched" in job.record.flags):
            return limit
        return max(0, limit - job.time_used)

    def _tokens_of(self, job: Job) -> dict[Pool, int]:
        tokens: dict[Pool, int] = {}
        for name in self._resources:
            nodes = job.nodes if name.startswith("gres/") else ("",)
            count = job.asks(name)
            if job.record and nodes and (is_lent(job) or not count):
                count = math.ceil(job.record.tokens.get(name, 0) / len(nodes))
            tokens |= {(name, node): count for node in nodes if count}
        return {pool: count for pool, count in tokens.items() if pool in self._queue.pools}

    def _wants(self, job: Job) -> dict[Pool, int]:
        """Only Slurm knows where it will run, so it is taken to need a GRES on every node."""
        asked = {name: job.asks(name) for name in self._resources}
        return {
            (name, node): asked[name]
            for (name, node), count in self._queue.pools.items()
            if asked[name] and (not node or asked[name] <= count.total)
        }

    def _add_user(self, job: Job) -> None:
        for pool in self._tokens[job.id]:
            self._users[pool].append(job)

    def _sum(self, pool: Pool, jobs: Iterable[Job]) -> int:
        return sum(self._tokens[job.id][pool] for job in jobs)


def _cause(job: Job) -> str:
    """That of a pending job's last run says nothing about its wait."""
    if not job.record or (job.state == "PENDING" and job.record.phase != "PENDING"):
        return ""
    return job.record.cause or ""


def _suspended_at(victim: Job) -> float:
    return (victim.record and (victim.record.owed or victim.record.since)) or 0
