"""Who may take whose tokens, as core/policy/precedence.c decides it.

A forecast must never be too early, so it counts only on what is sure, and allows for all that is
possible. Between two owners nothing is sure by rank: either may come within its share.
"""

import math

from slurm_releasable.site.live import Job
from slurm_releasable.site.queue import Queue, cause_of, is_lent, suspended_at

# What the plugin allows for a stop, an epilog and a resume.
_HANDOVER_MARGIN = 30


def surely_preempts(queue: Queue, job: Job, holder: Job) -> bool:
    """For a pending job. The protections of releasable.conf are left to a caveat."""
    return (
        queue.ranks.outranks(job, holder)
        and not queue.ownership.separates(job, holder)
        and gives_way(queue, holder, job)
    )


def surely_reclaims(queue: Queue, victim: Job, job: Job) -> bool:
    return (
        _has_borrowed(queue, job, victim)
        and not queue.ownership.separates(victim, job)
        and gives_way(queue, job, victim)
    )


def may_reclaim(queue: Queue, victim: Job, job: Job) -> bool:
    if queue.ownership.separates(victim, job):
        return queue.hands_over and queue.ranks.preempt_mode(job) != "off"
    return _has_borrowed(queue, job, victim)


def gives_way(queue: Queue, holder: Job, taker: Job) -> bool:
    """Whether the plugin would take its tokens now for a job that goes before it."""
    mode, record = queue.ranks.preempt_mode(holder), holder.record
    if not _hands_over(queue, taker) or mode == "off":
        return False
    if record and ((record.spared or 0) > queue.now or (record.nodes and not is_lent(holder))):
        return False
    if holder.reservation != taker.reservation and _has_reserved_licenses(queue, holder):
        return False
    return mode != "suspend" or queue.time_left(taker) + _HANDOVER_MARGIN <= _slack(queue, holder)


def resume_order(queue: Queue, victim: Job) -> tuple[bool, int, float, int]:
    owners = (
        queue.ownership.owner_of(victim, each)
        for each in queue.ownership.owners
        if victim.uses(each)
    )
    has_room = any(owner and owner.used < owner.share for owner in owners)
    return not has_room, -queue.ranks.rank(victim), suspended_at(victim), victim.id


def _hands_over(queue: Queue, taker: Job) -> bool:
    is_refused = cause_of(taker) in ("no-server", "quiesced")
    return queue.hands_over and not is_refused and not any(map(taker.uses, queue.not_lent))


def _has_borrowed(queue: Queue, job: Job, victim: Job) -> bool:
    is_suspendable = queue.hands_over and queue.ranks.preempt_mode(job) == "suspend"
    # A job that has never run has lent nothing.
    if is_lent(job) or not is_suspendable or cause_of(victim) == "backoff":
        return False
    resumed = job.record.since if job.record and job.record.suspends else None
    if max(job.start, resumed or 0) < suspended_at(victim):
        return False
    if queue.ranks.outranks(victim, job):
        return True
    is_older = (victim.start, victim.id) < (job.start, job.id)
    if not is_older or queue.ranks.outranks(job, victim):
        return False
    return not _keeps_its_turn(queue, job, victim)


def _keeps_its_turn(queue: Queue, equal: Job, victim: Job) -> bool:
    """An equal that was suspended first runs on, if the two can fit together."""
    if not equal.record or not equal.record.owed or equal.record.owed > suspended_at(victim):
        return False
    return all(
        victim.tokens_in(*pool) + equal.tokens_in(*pool) <= count.total
        for pool, count in queue.pools.items()
        if victim.tokens_in(*pool)
    )


def _has_reserved_licenses(queue: Queue, job: Job) -> bool:
    return any(each.name == job.reservation and each.has_licenses for each in queue.reservations)


def _slack(queue: Queue, job: Job) -> float:
    """How much later it may end, before its own reservation ends or another takes its nodes."""
    ends = queue.now + queue.time_left(job)
    bounds = [
        each.end if each.name == job.reservation else each.start
        for each in queue.reservations
        if each.name == job.reservation
        or (each.start >= ends and not each.nodes.isdisjoint(job.nodes))
    ]
    if job.reservation and all(each.name != job.reservation for each in queue.reservations):
        return -math.inf  # PrivateData hides it.
    return min(bounds) - ends if bounds else math.inf
