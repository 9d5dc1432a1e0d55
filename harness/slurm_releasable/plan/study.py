"""From a trace's jobs to the finished document."""

import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from slurm_releasable.errors import InputError
from slurm_releasable.plan import document
from slurm_releasable.plan.setup import Latencies, default_handover, parameters
from slurm_releasable.plan.simulator import Simulator, Trial
from slurm_releasable.plan.sweep import Sweep
from slurm_releasable.plan.targets import Targets
from slurm_releasable.plan.trace_check import check_against_trace
from slurm_releasable.plan.workload import pack
from slurm_releasable.replay.assign import (
    POOL_CHOSEN,
    TOKENS_ASSIGNED,
    URGENCY_ASSIGNED,
    peak_tokens,
)
from slurm_releasable.replay.plan import Plan
from slurm_releasable.report.totals import duration
from slurm_releasable.trace.model import Trace, TraceJob
from slurm_releasable.trace.reader import DEFAULT_TRACE

MAX_NODES, MAX_CPUS, MAX_RANKS = 100_000, 20_000_000, 100
_BUNDLED = "the bundled trace of made-up jobs"


@dataclass(frozen=True)
class Question:
    policies: Sequence[str]
    sizes: Mapping[str, Sequence[int]]
    targets: Targets
    handover: float | None
    overhead: float
    swap_rate: int


def _named_as_in(plan: Plan, option: str, values: Mapping[str, Any]) -> dict[str, Any]:
    names = {name.lower(): name for name in plan.pools}
    if unknown := [name for name in values if name.lower() not in names]:
        raise InputError(f"{option} names {unknown[0]}, but the jobs use {', '.join(plan.pools)}")
    return {names[name.lower()]: value for name, value in values.items()}


def _check_size(plan: Plan, trace: Trace) -> None:
    if not plan.pools:
        cause = (
            "no job has tokens; --resource names a TRES, and --pool with --token-share adds some"
        )
        raise InputError(cause, trace.path)
    if (cpus := sum(node.cpus for node in plan.site.nodes.values())) > MAX_CPUS:
        raise InputError(f"the cluster has {cpus:,} CPUs, and the limit is {MAX_CPUS:,}")
    if (ranks := max(each.tier for each in plan.partitions.values())) > MAX_RANKS:
        raise InputError(f"the jobs have {ranks:,} ranks, and the limit is {MAX_RANKS}")


class Study:
    def __init__(self, trace: Trace, plan: Plan, question: Question) -> None:
        _check_size(plan, trace)
        self._trace, self._plan, self._question = trace, plan, question
        self._notes = [note for note in plan.notes if not note.startswith(POOL_CHOSEN)]
        self._assigned = {
            key: any(note.startswith(words) for note in plan.notes)
            for key, words in (("tokens", TOKENS_ASSIGNED), ("urgency", URGENCY_ASSIGNED))
        }
        known = trace.pools | plan.site.pools
        self._own_pools = None
        if plan.pools.keys() <= known.keys():
            self._own_pools = {name: known[name] for name in plan.pools}
        self._trace_check: dict[str, Any] | None = None

    def run(
        self, jobs: list[TraceJob], program: Path, tell: Callable[[str], None]
    ) -> dict[str, Any]:
        """Empties `jobs`. After Ctrl-C, the document has the simulations that were done."""
        question = self._question
        targets = question.targets
        targets = replace(targets, prices=_named_as_in(self._plan, "--price", targets.prices))
        handover = question.handover
        if handover is None:
            handover = default_handover(self._plan.site)
        latencies = Latencies(handover, question.overhead, question.swap_rate)
        with tempfile.TemporaryDirectory(prefix="releasable-plan-") as folder:
            workload = pack(self._plan, jobs, Path(folder, "jobs"))
            traced_pools = self._traced_pools(jobs) if workload.has_waits else {}
            jobs.clear()
            simulator = Simulator(program, workload, latencies, tell)
            sweep = Sweep(simulator, question.policies, targets, self._own_pools)
            try:
                with simulator:
                    self._simulate(sweep)
                    has_own_ranks = not self._assigned["urgency"]
                    self._trace_check = check_against_trace(simulator, traced_pools, has_own_ranks)
            except KeyboardInterrupt:
                if not simulator.outcomes:
                    raise
                return self._document(sweep, handover, interrupted=True)
        if not any(each.figures["jobs"] for each in simulator.outcomes.values()):
            raise InputError("no job fits the cluster and the pool", self._trace.path)
        return self._document(sweep, handover, interrupted=False)

    def _simulate(self, sweep: Sweep) -> None:
        if sweep.targets.prices and not sweep.targets.are_set:
            self._aim_at_stock(sweep)
        if self._question.sizes:
            sweep.try_listed(_named_as_in(self._plan, "--pool", self._question.sizes))
        else:
            sweep.try_range()
            if sweep.targets.are_set:
                sweep.search()

    def _traced_pools(self, jobs: Sequence[TraceJob]) -> dict[str, int]:
        """The pools in which the trace's jobs ran."""
        if self._assigned["tokens"]:
            return {}
        known, headroom = self._trace.pools | self._plan.site.pools, self._plan.site.headroom
        return {
            name: known.get(name) or peak_tokens(jobs, name) + headroom.get(name, 0)
            for name in self._plan.pools
        }

    def _aim_at_stock(self, sweep: Sweep) -> None:
        """A saving needs a standard. Without a target, that is to be no worse than now."""
        sizes = sweep.present
        totals = sweep.simulator.run(Trial("stock", sizes)).totals
        # Where stock Slurm makes nobody wait, a handover's seconds are no reason to buy tokens.
        wait, delay = (
            max(60, each or 0) for each in (totals.urgent_wait_p95, totals.long_delay_p95)
        )
        sweep.targets = replace(sweep.targets, max_urgent_wait=wait, max_delay=delay)
        self._notes.append(
            f"no target was given, so the targets are what stock Slurm reaches with {sum(sizes)} "
            "tokens, but at least a minute"
        )

    def _document(self, sweep: Sweep, handover: float, interrupted: bool) -> dict[str, Any]:
        trace = self._trace
        notes = [f"trace: {trace.credit}"] if trace.credit else []
        notes += [*self._notes, f"a handover takes {duration(handover)}, and any ReleaseDelay"]
        if overhead := self._question.overhead:
            notes.append(f"each run has its cores and tokens for {duration(overhead)} more")
        if "bf_licenses" in parameters(self._plan.site, "SchedulerParameters"):
            notes.append("bf_licenses is not modeled: a job may pass one that waits for tokens")
        return {
            "version": document.VERSION,
            "trace": _BUNDLED if trace.path == DEFAULT_TRACE else trace.path.name,
            "origin": trace.date_of(self._plan.first_submit),
            "zone": trace.zone,
            "notes": [*notes, *document.findings(sweep), *sweep.notes],
            "assigned": self._assigned,
            "own_pools": self._own_pools,
            "interrupted": interrupted,
            **document.results(sweep),
            "trace_check": self._trace_check,
        }
