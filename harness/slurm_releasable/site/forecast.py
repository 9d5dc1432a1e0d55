"""Whom a job waits for, and when that is over if every job runs to its time limit.

Each job that has tokens, or is a victim with a claim to them, keeps them until some time. A waiting
job can go on once enough of those that it cannot suspend have ended, or once it keeps its account
within its share. Victims are reckoned in the order in which they resume, so each one's end is known
to the jobs behind it.
"""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial

from slurm_releasable.site import precedence
from slurm_releasable.site.explain import SCHEDULER_REASONS
from slurm_releasable.site.holdings import Holdings
from slurm_releasable.site.live import Job
from slurm_releasable.site.queue import (
    ALLOCATED,
    Pool,
    Queue,
    cause_of,
    is_charged,
    is_lent,
    suspended_at,
)

_ENDED_BY_OTHER_JOBS = {
    *("", "preempted", "reclaimed", "recovered", "cores", "tokens", "limit", "backoff", "owner"),
    *("no-victims", "protected", "reservation", "claimed", "quiesced", "no-server", "owned"),
}


@dataclass(frozen=True)
class Wait:
    """`ends` has the jobs waited for, each with its latest end. A time may be infinite."""

    ends: dict[int, float]
    until: float
    lacks_tokens: bool = False
    """The end of every job that is shown would not free enough."""
    counts_on_preempting: bool = False
    counts_on_share: bool = False

    def then(self, other: "Wait") -> "Wait":
        """Both must be over."""
        until, lacks = max(self.until, other.until), self.lacks_tokens or other.lacks_tokens
        return replace(self, ends=self.ends | other.ends, until=until, lacks_tokens=lacks)


class Forecast:
    def __init__(self, queue: Queue) -> None:
        self._queue = queue
        allocated = [job for job in queue.jobs if job.state in ALLOCATED]
        self._jobs = {job.id: job for job in allocated}
        self._holdings = Holdings(queue, allocated)
        self._ends = {job.id: self._end_of(job) for job in allocated}
        self._victims: dict[int, Wait] = {}
        self._alike: dict[object, Wait | None] = {}
        in_order = partial(precedence.resume_order, queue)
        for victim in sorted(filter(is_lent, allocated), key=in_order):
            self._reckon_victim(victim)

    def wait(self, job: Job) -> Wait | None:
        """None if the job does not wait, or waits for something other than jobs."""
        if job.state == "PENDING":
            if job.reason not in SCHEDULER_REASONS | {"Priority"}:
                return None
            wants = self._holdings.wants(job)
            key = (self._standing(job), cause_of(job), tuple(wants.items()))
            if key not in self._alike:
                self._alike[key] = self._reckon_pending(job, wants)
            return self._alike[key]
        if job.record and job.record.phase == "HOLDING":
            draining = [each for each in self._jobs.values() if self._drains_for(each, job)]
            return Wait({each.id: self._ends[each.id] for each in draining}, self._hold_ends(job))
        return self._victims.get(job.id)

    def _standing(self, job: Job) -> object:
        """All that precedence asks of a pending job."""
        account = job.account if self._queue.ownership.owners else None
        limit = job.time_limit if self._queue.reservations else None
        return job.partition, job.qos, job.reservation, "+" in job.label, account, limit

    def _waits_for_jobs(self, job: Job) -> bool:
        if cause_of(job) == "memory":
            return job.state != "PENDING"
        if cause_of(job) != "server":
            return cause_of(job) in _ENDED_BY_OTHER_JOBS
        servers = [view for name, view in self._queue.servers.items() if job.uses(name)]
        return bool(servers) and not any(view.problem for view in servers)

    def _reckon_victim(self, victim: Job) -> None:
        if cause_of(victim) == "operator":
            return  # It has no claim.
        if self._waits_for_jobs(victim):
            wait = self._victims[victim.id] = self._victim_s_wait(victim)
            self._ends[victim.id] = wait.until + self._queue.time_left(victim)
            self._delay_borrowers(victim, wait.until)
        if self._holdings.could_fit(victim) and cause_of(victim) != "backoff":
            self._holdings.add_user(victim)

    def _victim_s_wait(self, victim: Job) -> Wait:
        needs = self._holdings.of(victim)
        borrows = partial(precedence.surely_reclaims, self._queue, victim)
        wait = self._tokens_come(needs, lambda other: not borrows(other))
        if (own := self._share_comes(victim, needs, borrows)) and own.until < wait.until:
            wait = own
        # Each of these must end, however many tokens come free before.
        others = [*self._on_its_cores(victim), *self._in_its_memory(victim)]
        if cause_of(victim) == "limit":
            sharing = (other for pool in needs for other in self._holdings.users[pool])
            others += [other for other in sharing if not borrows(other)]
        if (preemptor := self._preemptor(victim)) and is_charged(preemptor):
            others.append(preemptor)
        ends = {other.id: self._ends[other.id] for other in others}
        return wait.then(Wait(ends, max([self._queue.now, *ends.values()])))

    def _reckon_pending(self, job: Job, wants: dict[Pool, int]) -> Wait | None:
        if not (cause_of(job) or self._holdings.is_short(wants)) or not self._waits_for_jobs(job):
            return None
        preempts = partial(precedence.surely_preempts, self._queue, job)
        own = self._share_comes(job, wants, preempts)
        if self._cannot_borrow(job):
            return own if own and own.ends else Wait({}, math.inf)
        without_victims = self._tokens_come(wants, lambda other: True)
        wait = self._tokens_come(wants, lambda other: not preempts(other))
        if own and own.until < wait.until:
            wait = own
        if not wait.ends and not wait.lacks_tokens:
            # It could start. If the plugin refuses it, we cannot tell who is protected.
            return without_victims if cause_of(job) and without_victims.ends else None
        return replace(wait, counts_on_preempting=wait.until < without_victims.until)

    def _cannot_borrow(self, job: Job) -> bool:
        is_owned = any(map(job.uses, self._queue.ownership.owners))
        return is_owned and self._queue.hands_over and self._queue.ranks.preempt_mode(job) == "off"

    def _tokens_come(self, needs: dict[Pool, int], keeps: Callable[[Job], bool]) -> Wait:
        wait = Wait({}, self._queue.now)
        for pool, need in needs.items():
            keepers = filter(keeps, self._holdings.users[pool])
            wait = wait.then(self._room_comes(pool, need - self._holdings.usable[pool], keepers))
        return wait

    def _share_comes(
        self, job: Job, needs: dict[Pool, int], takes_by_rank: Callable[[Job], bool]
    ) -> Wait | None:
        """Until the job keeps its account within its share. None if that might not be enough."""
        ownership = self._queue.ownership
        if not any(resource in ownership.owners for resource, _ in needs):
            return None
        wait = Wait({}, self._queue.now, counts_on_share=True)
        for pool, need in needs.items():
            users, size = self._holdings.users[pool], self._holdings.usable[pool]
            if owner := ownership.owner_of(job, pool[0]):
                others = (each for each in users if not ownership.counts_against(each, owner))
                if not all(precedence.gives_way(self._queue, each, job) for each in others):
                    return None
                users = [each for each in users if ownership.counts_against(each, owner)]
                size = min(size, owner.share)
            elif pool[0] in ownership.owners:
                return None
            else:
                users = [each for each in users if not takes_by_rank(each)]
            wait = wait.then(self._room_comes(pool, need - size, users))
        return None if wait.lacks_tokens else wait

    def _room_comes(self, pool: Pool, excess: int, keepers: Iterable[Job]) -> Wait:
        """`excess` is by how much the waiting job alone exceeds the room; usually below 0."""
        in_order = sorted(keepers, key=lambda job: self._ends[job.id])
        short = excess + self._holdings.total(pool, in_order)
        ends = {job.id: self._ends[job.id] for job in in_order} if short > 0 else {}
        until = self._queue.now
        for job in in_order:
            if short > 0:
                until = max(until, self._ends[job.id])
                short -= self._holdings.of(job)[pool]
        return Wait(ends, math.inf if short > 0 else until, short > 0)

    def _delay_borrowers(self, victim: Job, resumes: float) -> None:
        """A borrower that the victim may have to suspend ends later by the victim's time."""
        may_reclaim = partial(precedence.may_reclaim, self._queue, victim)
        delayed = set()
        for pool, need in self._holdings.of(victim).items():
            alive = [job for job in self._holdings.users[pool] if self._ends[job.id] > resumes]
            if need + self._holdings.total(pool, alive) > self._holdings.usable[pool]:
                delayed |= {job.id for job in alive if may_reclaim(job)}
        for number in delayed:
            self._ends[number] += self._queue.time_left(victim)

    def _on_its_cores(self, victim: Job) -> Iterable[Job]:
        own = self._queue.cpus.get(victim.id, {})
        for other in self._jobs.values() if own else ():
            theirs = self._queue.cpus.get(other.id, {})
            if other is victim or not any(own[n] & theirs[n] for n in own.keys() & theirs.keys()):
                continue
            if self._queue.ranks.takes_cores(other, victim) and cause_of(other) != "operator":
                yield other

    def _in_its_memory(self, victim: Job) -> Iterable[Job]:
        """Records do not say who has it: any job of its resource may, that came to its nodes."""
        if not victim.record or not (victim.record.swapped or cause_of(victim) == "memory"):
            return
        for other in filter(is_charged, self._jobs.values()):
            came_later = other.state == "CONFIGURING" or other.start >= suspended_at(victim)
            is_alike = any(map(other.uses, victim.record.tokens))
            if came_later and is_alike and not set(other.nodes).isdisjoint(victim.nodes):
                yield other

    def _preemptor(self, victim: Job) -> Job | None:
        """The job that it is suspended for, while that is what keeps it."""
        if not victim.record or victim.record.phase == "WAITING" or cause_of(victim) == "backoff":
            return None
        return self._jobs.get(victim.record.for_job or 0)

    def _drains_for(self, job: Job, held: Job) -> bool:
        """A victim drains until its tokens are really free, and so does a job that completes."""
        drains = job.state == "COMPLETING" or (job.record and job.record.phase == "DRAINING")
        return bool(drains and self._holdings.of(job).keys() & self._holdings.of(held).keys())

    def _hold_ends(self, job: Job) -> float:
        """A boot or a restart starts the timeout anew, and the record does not say when."""
        is_booting = cause_of(job) == "boot"
        return math.inf if is_booting else self._queue.now + self._queue.release_timeout(job)

    def _end_of(self, job: Job) -> float:
        phase = job.record.phase if job.record else None
        if job.state == "COMPLETING":
            return self._queue.now
        if phase == "HOLDING":
            return self._hold_ends(job) + self._queue.time_left(job)
        if is_lent(job) or (job.state == "SUSPENDED" and phase != "REACQUIRING"):
            return math.inf  # Its time limit stands still.
        return self._queue.now + self._queue.time_left(job)
