"""Give jobs their tokens and ranks: the trace's own, or by a seeded rule where it has none."""

import functools
import math
import random
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from slurm_releasable.errors import InputError
from slurm_releasable.replay.site import Site, peak
from slurm_releasable.trace.model import TraceJob
from slurm_releasable.trace.values import is_token

TOKEN_SHARE = 0.5
URGENT_SHARE = 0.2
TOKENS_ASSIGNED = "tokens were assigned, not read from the trace"
URGENCY_ASSIGNED = "urgency was assigned, not read from the trace"
POOL_CHOSEN = "the pool of"
_ASSIGNED_POOL = 2 / 3
_URGENT_NAME = re.compile(r"urgent|express|premium|(^|[-_])(high|hi|hipri\w*|prio|priority)$", re.I)


@dataclass(frozen=True)
class Rules:
    """A share that is given applies even where the trace has tokens or ranks of its own."""

    resources: Sequence[str] = ()
    pools: Mapping[str, int] = field(default_factory=dict)
    urgent: Sequence[str] = ()
    token_share: float | None = None
    urgent_share: float | None = None
    seed: int = 1

    def picks(self, job: TraceJob, purpose: str, share: float) -> bool:
        """By the job's id, so that a job is the same in every window."""
        return random.Random(f"{self.seed}/{purpose}/{job.id}").random() < share


def resource_name(text: str) -> str:
    return text if text.startswith(("license/", "gres/")) else f"license/{text}"


def _same_pool(resource: str, pools: Mapping[str, int]) -> str:
    """Accounting writes names in lower case."""
    return next((name for name in pools if name.lower() == resource.lower()), resource)


def give_tokens(
    jobs: Sequence[TraceJob], rules: Rules, known: Mapping[str, int], invent: bool, notes: list[str]
) -> dict[str, int]:
    """Set each job's tokens, and return the pools. `invent` allows a pool that nobody named."""
    rules = replace(rules, pools={_same_pool(name, known): n for name, n in rules.pools.items()})
    known = {**known, **rules.pools}
    held = {name for job in jobs for name in job.tokens}
    if absent := [name for name in rules.resources if name not in held]:
        have = ", ".join(sorted(held)) or "none"
        raise InputError(f"no job in the window has {absent[0]}; resources there: {have}")
    wanted = set(rules.resources or filter(is_token, held))
    if ignored := sorted(held - wanted):
        notes.append(f"not replayed: {', '.join(ignored)}; --resource makes tokens of any")

    @functools.cache  # so that a million jobs share a few mappings
    def kept(*tokens: tuple[str, int]) -> dict[str, int]:
        return {_same_pool(name, known): n for name, n in tokens if name in wanted and n}

    for job in jobs:
        job.tokens = kept(*job.tokens.items())
    if rules.token_share is not None or (not wanted and (known or invent)):
        return _assign_tokens(jobs, rules, known, notes)
    pools = {}
    for name in sorted({name for job in jobs for name in job.tokens}):
        pools[name] = known[name] if name in known else peak_tokens(jobs, name)
        if name not in known:
            notes.append(f"{POOL_CHOSEN} {name} is {pools[name]}, the most in use in the trace")
    if unused := [name for name in rules.pools if name not in pools]:
        raise InputError(f"--pool names {unused[0]}, but the jobs use {', '.join(pools)}")
    if not pools:
        notes.append("neither the trace nor the cluster has tokens; --pool adds some")
    return pools


def peak_tokens(jobs: Sequence[TraceJob], name: str) -> int:
    return peak(jobs, lambda job: job.tokens.get(name, 0))


def _assign_tokens(
    jobs: Sequence[TraceJob], rules: Rules, known: Mapping[str, int], notes: list[str]
) -> dict[str, int]:
    share = TOKEN_SHARE if rules.token_share is None else rules.token_share
    name = next(iter(rules.pools or known), "license/abaqus")

    @functools.cache
    def tokens(cpus: int) -> dict[str, int]:
        count = min(math.floor(5 * cpus**0.422), known.get(name, math.inf))
        return {name: int(count)} if count else {}

    for job in jobs:
        job.tokens = tokens((job.cpus or 1) if rules.picks(job, "tokens", share) else 0)
    holders = [job.tokens[name] for job in jobs if job.tokens]
    if not holders:
        return {}
    pool = known.get(name) or max(*holders, round(_ASSIGNED_POOL * peak_tokens(jobs, name)))
    notes.append(
        f"{TOKENS_ASSIGNED}: {len(holders)} jobs (share {share:g}, "
        f"seed {rules.seed}) take 5 x CPUs^0.422 of {name}"
    )
    if name not in known:
        notes.append(f"{POOL_CHOSEN} {name} is {pool}, two thirds of the most that they ask for")
    return {name: pool}


def site_partition(job: TraceJob, site: Site) -> str | None:
    if job.partition in site.partitions:
        return job.partition
    if "," not in job.partition:
        return None
    return next((name for name in job.partition.split(",") if name in site.partitions), None)


def give_ranks(jobs: Sequence[TraceJob], rules: Rules, site: Site, notes: list[str]) -> None:
    """Set each job's rank. A higher one may preempt a lower one."""
    names = {name for job in jobs for name in (job.partition, job.qos) if name}
    tiers = {partition.tier for partition in site.partitions.values()}
    if absent := [name for name in rules.urgent if name not in names]:
        have = ", ".join(sorted(names)[:20]) or "none"
        raise InputError(f"no job in the window has the partition or QOS {absent[0]}; seen: {have}")
    if rules.urgent_share is not None and not rules.urgent:
        _assign_ranks(jobs, rules, notes)
    elif not rules.urgent and all(job.rank is not None for job in jobs):
        notes.append("ranks are the event log's")
    elif not rules.urgent and len(tiers) > 1 and any(site_partition(job, site) for job in jobs):
        for job in jobs:
            partition = site_partition(job, site)
            job.rank = site.partitions[partition].tier if partition else min(tiers)
        notes.append("ranks are the PriorityTier of each job's partition")
    elif urgent := set(rules.urgent or filter(_URGENT_NAME.search, names)):
        for job in jobs:
            job.rank = int(job.partition in urgent or job.qos in urgent)
        guessed = "" if rules.urgent else ", going by the name; --urgent chooses others"
        notes.append(
            f"jobs in the partition or QOS {', '.join(sorted(urgent))} are urgent{guessed}"
        )
    else:
        _assign_ranks(jobs, rules, notes)


def _assign_ranks(jobs: Sequence[TraceJob], rules: Rules, notes: list[str]) -> None:
    share = URGENT_SHARE if rules.urgent_share is None else rules.urgent_share
    for job in jobs:
        job.rank = int(bool(job.tokens) and rules.picks(job, "urgency", share))
    if count := sum(job.rank or 0 for job in jobs):
        notes.append(
            f"{URGENCY_ASSIGNED}: {count} of the jobs with tokens "
            f"(share {share:g}, seed {rules.seed}); --urgent names a partition or QOS instead"
        )
