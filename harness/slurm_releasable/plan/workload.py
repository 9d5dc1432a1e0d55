"""A trace's jobs, packed once into a file that every simulation streams."""

import functools
import struct
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from slurm_releasable.errors import InputError, SetupError
from slurm_releasable.replay import accounts
from slurm_releasable.replay.plan import Plan, limit_minutes, plan_job
from slurm_releasable.trace.model import TraceJob

# struct job_input, in src/planner/model.h.
_JOB = struct.Struct("=qqqIiiIII")
_MOST = 2**31 - 1
_LONGEST_SECONDS = 200 * 365 * 86400
_CHARTED_ACCOUNTS = 8
OTHER_ACCOUNTS = "(other)"


class Kind(NamedTuple):
    """Jobs to which a request for tokens gets the same answer."""

    partition: str
    tokens: tuple[tuple[str, int], ...]
    owners: tuple[str | None, ...]
    """Whose share of each pool they count against."""


@dataclass
class Workload:
    plan: Plan
    path: Path
    ids: list[str] = field(default_factory=list)
    kinds: dict[Kind, int] = field(default_factory=dict)
    accounts: dict[str, int] = field(default_factory=dict)
    charted: list[str] = field(default_factory=list)
    """The accounts that use most, each of which has a line in the chart of use."""
    span: float = 0
    has_waits: bool = False

    def counts(self, resource: str) -> set[int]:
        """What single jobs ask for."""
        return {count for kind in self.kinds for name, count in kind.tokens if name == resource}


def slimmed(jobs: Iterable[TraceJob]) -> Iterator[TraceJob]:
    """Without what a plan has no use for, since millions are kept."""
    shared = functools.cache(lambda *tokens: dict(tokens))
    for job in jobs:
        job.name = job.user = ""
        job.marks = ()
        job.partition, job.qos = sys.intern(job.partition), sys.intern(job.qos)
        job.account, job.state = sys.intern(job.account), sys.intern(job.state)
        job.tokens = shared(*job.tokens.items())
        yield job


def pack(plan: Plan, jobs: Sequence[TraceJob], path: Path) -> Workload:
    workload = Workload(plan, path, [job.id for job in jobs])
    workload.span = (jobs[-1].ready or 0) - plan.first_submit
    if workload.span + max(job.run_seconds or 0 for job in jobs) > _LONGEST_SECONDS:
        raise InputError("the jobs span more than 200 years; choose some with --start and --length")
    names = dict.fromkeys(["", *(job.account for job in jobs)])
    names |= dict.fromkeys(accounts.with_those_above(plan, names))
    workload.accounts = {name: index for index, name in enumerate(names)}
    workload.charted = _heaviest_accounts(jobs)
    workload.has_waits = any(job.start not in (None, job.ready) for job in jobs)
    try:
        with path.open("wb") as file:
            file.writelines(_records(workload, jobs))
    except OSError as error:
        raise SetupError(f"cannot write {path}: {error.strerror}; set TMPDIR") from None
    return workload


def _heaviest_accounts(jobs: Sequence[TraceJob]) -> list[str]:
    use = Counter[str]()
    for job in jobs:
        if job.tokens:
            use[job.account] += round(sum(job.tokens.values()) * (job.run_seconds or 0))
    heaviest = [name for name, _ in use.most_common(_CHARTED_ACCOUNTS)]
    return heaviest + [OTHER_ACCOUNTS] * (len(use) > len(heaviest))


def _records(workload: Workload, jobs: Sequence[TraceJob]) -> Iterator[bytes]:
    plan, kinds = workload.plan, workload.kinds
    has_owners, counts_memory = accounts.matter(plan), plan.site.counts_memory
    default_memory = _default_memory_per_cpu(plan)
    shapes: dict[tuple[object, ...], tuple[int, int]] = {}
    for job in jobs:
        account = job.account if has_owners and job.tokens else ""
        key = (job.partition, job.rank, job.cpus, job.nodes, account, *job.tokens.items())
        if not (shape := shapes.get(key)):
            planned = plan_job(job, plan)
            tokens = tuple(sorted(planned.tokens.items()))
            owners = tuple(accounts.owner_of(plan, name, account) for name, _ in tokens)
            kind = Kind(planned.partition, tokens, owners)
            shape = shapes[key] = kinds.setdefault(kind, len(kinds)), planned.nodes or 0
        ready, cpus = job.ready or 0, min(job.cpus or 1, _MOST)
        memory = max(1, job.memory_mb // cpus) if job.memory_mb else default_memory
        yield _JOB.pack(
            round((ready - plan.first_submit) * 1000),
            round((job.run_seconds or 0) * 1000),
            -1 if job.start is None else round(min(max(0, job.start - ready), _MOST) * 1000),
            limit_minutes(job),
            cpus,
            shape[1],
            min(memory, _MOST) if counts_memory else 0,
            shape[0],
            workload.accounts[job.account],
        )


def _default_memory_per_cpu(plan: Plan) -> int:
    settings = plan.site.settings
    text = settings.get("DefMemPerCPU", "0" if "DefMemPerNode" in settings else "1")
    return int(text) if text.isdecimal() else 1
