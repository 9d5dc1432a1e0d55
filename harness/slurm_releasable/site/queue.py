"""The facts that a forecast goes by."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

from slurm_releasable.site.live import Count, Job, Reservation
from slurm_releasable.site.owners import Ownership
from slurm_releasable.site.ranks import Ranks
from slurm_releasable.slurm.status_file import ServerView

# A resource and, for a GRES, its node.
Pool = tuple[str, str]
AT_SERVER = "@server"
"""In place of a node: the pool at the license server, where a job has what it is charged."""
ALLOCATED = ("RUNNING", "SUSPENDED", "CONFIGURING", "COMPLETING")

_LENT = ("DRAINING", "RELEASED", "WAITING")


@dataclass(frozen=True)
class Queue:
    """`pools` has Slurm's counts, with no withheld token as free."""

    now: float
    jobs: list[Job]
    pools: dict[Pool, Count]
    ranks: Ranks
    cpus: dict[int, dict[str, set[int]]] = field(default_factory=dict)
    release_timeout: Callable[[Job], float] = lambda job: math.inf
    hands_over: bool = True
    """False under Mode=Quiesce and Mode=Observe, where no job is suspended for tokens."""
    not_lent: frozenset[str] = frozenset()
    """Resources with no Server line, or whose server fails."""
    servers: dict[str, ServerView] = field(default_factory=dict)
    """Those that have answered, by resource."""
    unseen_servers: frozenset[str] = frozenset()
    """Resources that have a server, or may have, whose count cannot be read here."""
    ownership: Ownership = field(default_factory=Ownership)
    reservations: list[Reservation] = field(default_factory=list)

    def time_left(self, job: Job) -> float:
        limit = job.time_limit + self.ranks.partition(job).overtime
        if math.isinf(limit) or (job.record and "unlaunched" in job.record.flags):
            return limit
        return max(0, limit - job.time_used)


def is_lent(job: Job) -> bool:
    return job.state != "PENDING" and job.record is not None and job.record.phase in _LENT


def is_charged(job: Job) -> bool:
    gave_up = job.record is not None and "lent" in job.record.flags
    return job.state in ALLOCATED and not is_lent(job) and not gave_up


def cause_of(job: Job) -> str:
    """That of a pending job's last run says nothing about its wait."""
    if not job.record or (job.state == "PENDING" and job.record.phase != "PENDING"):
        return ""
    return job.record.cause or ""


def suspended_at(victim: Job) -> float:
    return (victim.record and (victim.record.owed or victim.record.since)) or 0
