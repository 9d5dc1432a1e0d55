"""What is to be replayed: jobs that fit a cluster, with times counted from the first submit."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from slurm_releasable.errors import InputError
from slurm_releasable.replay.assign import Rules, give_ranks, give_tokens, site_partition
from slurm_releasable.replay.site import Partition, Site, site_from_trace
from slurm_releasable.trace.model import Trace, TraceJob

MAX_JOBS = 100_000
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
    account: str = ""


@dataclass
class Plan:
    jobs: list[PlannedJob]
    site: Site
    partitions: dict[str, Partition]
    pools: dict[str, int]
    """What jobs may use, so without Headroom."""
    notes: list[str] = field(default_factory=list)
    has_own_site: bool = False
    first_submit: float = 0
    """Time 0, on the trace's clock."""
    partition_names: dict[tuple[str | None, int], str] = field(default_factory=dict)
    """By the site's partition and the rank."""

    @property
    def releasable(self) -> dict[str, dict[str, str]]:
        """The resources that the plugin may move, with their settings."""
        named = self.site.releasable
        if named is None:
            return {name: {} for name in self.pools}
        return {name: named[name] for name in self.pools if name in named}


def outline_plan(trace: Trace, jobs: Sequence[TraceJob], site: Site | None, rules: Rules) -> Plan:
    """A plan that has no jobs yet. The trace's jobs get their tokens and ranks."""
    own_site, is_log = site is not None, trace.format == "event-log"
    notes: list[str] = []
    site = site or site_from_trace(jobs, trace.machine_cpus, roomy=is_log)
    pools = give_tokens(jobs, rules, trace.pools | site.pools, not own_site, notes)
    give_ranks(jobs, rules, site, notes)
    notes = [*trace.skip_notes(), *trace.notes, *site.notes, *notes]
    plan = Plan([], site, {}, pools, notes, own_site, jobs[0].ready or 0)
    if kept := sorted(pools.keys() - plan.releasable.keys()):
        notes.append(f"releasable.conf does not name {', '.join(kept)}, so no job lends that")
    for name in sorted(pools.keys() & site.headroom.keys()):
        pools[name] = max(0, pools[name] - site.headroom[name])
        notes.append(f"under every policy, a Headroom of {site.headroom[name]} is kept of {name}")
    _add_partitions(plan, jobs)
    if unlimited := sum(job.time_limit is None for job in jobs):
        notes.append(f"jobs with no time limit: {unlimited}; backfill is told their run time")
    if running := sum(job.state in ("RUNNING", "SUSPENDED") for job in jobs):
        notes.append(f"jobs that had not ended: {running}; they run as long as they had")
    if held := sum(job.ready != job.submit for job in jobs):
        notes.append(f"jobs that were not eligible at once: {held}; they count from when they were")
    return plan


def make_plan(trace: Trace, jobs: Sequence[TraceJob], site: Site | None, rules: Rules) -> Plan:
    if len(jobs) > MAX_JOBS:
        cause = f"a replay is limited to {MAX_JOBS:,} jobs; choose some with --length or --jobs"
        raise InputError(cause, trace.path)
    plan = outline_plan(trace, jobs, site, rules)
    misfits, uses = Counter[str](), Counter[str]()
    for job in jobs:
        planned = plan_job(job, plan)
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
    first = plan.first_submit = plan.jobs[0].submit
    for index, planned in enumerate(plan.jobs):
        # With other tokens or ranks than the log's, its order is not to be expected.
        marks = tuple((t - first, mark) for t, mark in planned.marks) if rules == Rules() else ()
        plan.jobs[index] = replace(planned, submit=planned.submit - first, marks=marks)
    return plan


def _add_partitions(plan: Plan, jobs: Sequence[TraceJob]) -> None:
    """Ranks become partitions' tiers, so that a QOS needs no accounting database."""
    site = plan.site
    pairs = dict.fromkeys((site_partition(job, site), job.rank or 0) for job in jobs)
    ranks = sorted({rank for _, rank in pairs})
    labels = ["low", "urgent"] if len(ranks) < 3 else [f"rank{rank}" for rank in ranks]
    bases = Counter(base for base, _ in pairs)
    # Only an owner could suspend a job of the top rank.
    top = None if plan.pools.keys() & site.owners.keys() else ranks[-1]
    for base, rank in pairs:
        tier = ranks.index(rank)
        name = base if base and bases[base] == 1 else "-".join(filter(None, (base, labels[tier])))
        while name in plan.partitions or (name != base and name in bases):
            name += "_"
        own = site.partitions[base] if base else Partition(tuple(site.nodes), 0)
        plan.partitions[name] = Partition(own.nodes, tier + 1, own.protected or rank == top)
        plan.partition_names[base, rank] = name


def limit_minutes(job: TraceJob) -> int:
    seconds = max(job.time_limit or 1, job.run_seconds or 0)
    return min(math.ceil(seconds / 60), _LONGEST_LIMIT_MINUTES)


def plan_job(job: TraceJob, plan: Plan) -> PlannedJob:
    """Its submit time is still on the trace's clock."""
    partition = plan.partition_names[site_partition(job, plan.site), job.rank or 0]
    run, cpus = job.run_seconds or 0, job.cpus or 1
    sizes = [plan.site.nodes[name].cpus for name in plan.partitions[partition].nodes]
    nodes = job.nodes if plan.has_own_site else None
    if any(map(plan.site.is_gres, job.tokens)):
        nodes = nodes or 1  # a GRES is asked for by the node
    if nodes and (nodes > min(cpus, len(sizes)) or sum(sorted(sizes)[-nodes:]) < cpus):
        nodes = None
    tokens = dict(job.tokens)
    for name in filter(plan.site.is_gres, job.tokens):
        tokens[name] = max(1, tokens[name] // (nodes or 1)) * (nodes or 1)
    return PlannedJob(
        id=job.id,
        submit=job.ready or 0,
        run_seconds=run,
        cpus=cpus,
        partition=partition,
        rank=plan.partitions[partition].tier,
        tokens=tokens,
        limit_minutes=limit_minutes(job),
        nodes=nodes,
        memory_mb=job.memory_mb if plan.site.counts_memory else None,
        marks=job.marks,
        name=job.name,
        user=job.user,
        trace_partition=job.partition,
        account=job.account,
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
