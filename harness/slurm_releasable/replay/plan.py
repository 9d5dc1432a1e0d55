"""What is to be replayed: jobs that fit a cluster, with times counted from the first submit."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from slurm_releasable.errors import InputError
from slurm_releasable.replay.assign import Rules, give_ranks, give_tokens, site_partition
from slurm_releasable.replay.site import Partition, Site, site_from_trace
from slurm_releasable.trace.model import Trace, TraceJob

_LONGEST_LIMIT_MINUTES = 365 * 24 * 60


@dataclass(frozen=True)
class PlannedJob:
    id: str
    submit: float
    run_seconds: float
    cpus: int
    partition: str
    rank: int = 0
    tokens: dict[str, int] = field(default_factory=dict)
    limit_minutes: int = 1
    nodes: int | None = None
    memory_mb: int | None = None
    marks: tuple[tuple[float, str], ...] = ()
    name: str = ""
    user: str = ""
    trace_partition: str = ""


@dataclass
class Plan:
    jobs: list[PlannedJob]
    site: Site
    partitions: dict[str, Partition]
    pools: dict[str, int]
    notes: list[str] = field(default_factory=list)

    @property
    def releasable(self) -> dict[str, dict[str, str]]:
        """The resources that the plugin may move, with their settings."""
        named = self.site.releasable
        if named is None:
            return {name: {} for name in self.pools}
        return {name: named[name] for name in self.pools if name in named}


def make_plan(trace: Trace, jobs: Sequence[TraceJob], site: Site | None, rules: Rules) -> Plan:
    own_site, is_log = site is not None, trace.format == "event-log"
    notes: list[str] = []
    site = site or site_from_trace(jobs, trace.machine_cpus, roomy=is_log)
    pools = give_tokens(jobs, rules, trace.pools | site.pools, not own_site, notes)
    give_ranks(jobs, rules, site, notes)
    plan = Plan([], site, {}, pools, [*trace.skip_notes(), *trace.notes, *site.notes, *notes])
    if kept := sorted(pools.keys() - plan.releasable.keys()):
        plan.notes.append(f"releasable.conf does not name {', '.join(kept)}, so no job lends that")
    names = _add_partitions(plan, jobs)
    misfits, uses = Counter[str](), Counter[str]()
    for job in jobs:
        planned = _planned(job, plan, names[site_partition(job, site), job.rank or 0], own_site)
        if reason := _misfit(planned, plan):
            misfits[reason] += 1
            continue
        uses[job.id] += 1
        if uses[job.id] > 1:
            planned = replace(planned, id=f"{job.id}#{uses[job.id]}")
        plan.jobs.append(planned)
    reasons = ", ".join(f"{reason}: {count}" for reason, count in misfits.items())
    if not plan.jobs:
        raise InputError(f"no job fits the cluster ({reasons})", trace.path)
    if misfits:
        plan.notes.append(f"jobs left out: {misfits.total()} ({reasons})")
    if unlimited := sum(job.time_limit is None for job in jobs):
        plan.notes.append(f"jobs with no time limit: {unlimited}; backfill is told their run time")
    if running := sum(job.state in ("RUNNING", "SUSPENDED") for job in jobs):
        plan.notes.append(f"jobs that had not ended: {running}; they run as long as they had")
    first = plan.jobs[0].submit
    for index, planned in enumerate(plan.jobs):
        # With other tokens or ranks than the log's, its order is not to be expected.
        marks = tuple((t - first, mark) for t, mark in planned.marks) if rules == Rules() else ()
        plan.jobs[index] = replace(planned, submit=planned.submit - first, marks=marks)
    return plan


def _add_partitions(plan: Plan, jobs: Sequence[TraceJob]) -> dict[tuple[str | None, int], str]:
    """Ranks become partitions' tiers, so that a QOS needs no accounting database."""
    site = plan.site
    pairs = dict.fromkeys((site_partition(job, site), job.rank or 0) for job in jobs)
    ranks = sorted({rank for _, rank in pairs})
    labels = ["low", "urgent"] if len(ranks) < 3 else [f"rank{rank}" for rank in ranks]
    bases = Counter(base for base, _ in pairs)
    names = {}
    for base, rank in pairs:
        tier = ranks.index(rank)
        name = base if base and bases[base] == 1 else "-".join(filter(None, (base, labels[tier])))
        while name in plan.partitions or (name != base and name in bases):
            name += "_"
        own = site.partitions[base] if base else Partition(tuple(site.nodes), 0)
        plan.partitions[name] = Partition(own.nodes, tier + 1, own.protected or rank == ranks[-1])
        names[base, rank] = name
    return names


def _planned(job: TraceJob, plan: Plan, partition: str, own_site: bool) -> PlannedJob:
    run, cpus = job.run_seconds or 0, job.cpus or 1
    sizes = [plan.site.nodes[name].cpus for name in plan.partitions[partition].nodes]
    nodes = job.nodes if own_site else None
    if any(map(plan.site.is_gres, job.tokens)):
        nodes = nodes or 1  # a GRES is asked for by the node
    if nodes and (nodes > min(cpus, len(sizes)) or sum(sorted(sizes)[-nodes:]) < cpus):
        nodes = None
    tokens = dict(job.tokens)
    for name in filter(plan.site.is_gres, job.tokens):
        tokens[name] = max(1, tokens[name] // (nodes or 1)) * (nodes or 1)
    return PlannedJob(
        id=job.id,
        submit=job.submit or 0,
        run_seconds=run,
        cpus=cpus,
        partition=partition,
        rank=plan.partitions[partition].tier,
        tokens=tokens,
        limit_minutes=min(math.ceil(max(job.time_limit or 1, run) / 60), _LONGEST_LIMIT_MINUTES),
        nodes=nodes,
        memory_mb=job.memory_mb if plan.site.counts_memory else None,
        marks=job.marks,
        name=job.name,
        user=job.user,
        trace_partition=job.partition,
    )


def _misfit(job: PlannedJob, plan: Plan) -> str | None:
    nodes = [plan.site.nodes[name] for name in plan.partitions[job.partition].nodes]
    if job.cpus > sum(node.cpus for node in nodes):
        return "more CPUs than the partition has"
    if any(count > plan.pools[name] for name, count in job.tokens.items()):
        return "more tokens than the pool has"
    if not job.nodes and any(map(plan.site.is_gres, job.tokens)):
        return "a GRES, but too many CPUs for its nodes"
    return None
