"""The JSON of `releasable plan`, as its report reads it. docs/plan.md defines the keys."""

import dataclasses
from dataclasses import dataclass
from typing import Any

from slurm_releasable.report.totals import Totals

Pools = dict[str, int]
PLUGIN, STOCK = "releasable", "stock"
POLICY_NAMES = {PLUGIN: "With the plugin", STOCK: "Stock Slurm", "requeue": "Slurm with requeue"}


@dataclass(frozen=True)
class PlanRun:
    """One policy with one size of each pool."""

    policy: str
    pools: Pools
    on_curve: bool
    meets_targets: bool | None
    cost: float | None
    totals: Totals
    wait_mean: float | None
    left_out: dict[str, Any]
    accounts: dict[str, dict[str, Any]]
    use: dict[str, Any] | None

    @property
    def size(self) -> int:
        return sum(self.pools.values())

    @property
    def name(self) -> str:
        return POLICY_NAMES.get(self.policy, self.policy)


class Plan:
    def __init__(self, document: dict[str, Any]) -> None:
        self.trace: str = document["trace"]
        self.origin: float | None = document["origin"]
        self.zone: str = document.get("zone", "UTC")
        self.notes: list[str] = document["notes"]
        self.assigned: dict[str, bool] = document["assigned"]
        self.interrupted: bool = document["interrupted"]
        self.own_pools: Pools = document["own_pools"]
        self.max_urgent_wait: float | None = document["targets"]["max_urgent_wait"]
        self.max_delay: float | None = document["targets"]["max_delay"]
        self.prices: dict[str, float] = document.get("prices") or {}
        self.saving: dict[str, float] = document.get("saving") or {}
        self.trace_check: dict[str, Any] | None = document.get("trace_check")
        self.has_targets = "smallest_pool" in document
        self.runs = [_run(run) for run in document["runs"]]
        smallest = document.get("smallest_pool", {})
        # By policy: the smallest pools that meet the targets, and the run to show in any case.
        self.smallest = {
            run.policy: run for run in self.runs if smallest.get(run.policy) == run.pools
        }
        self.shown = {run.policy: run for run in self.runs} | {
            run.policy: run for run in self.runs if run.use
        }
        self.shown |= self.smallest

    @property
    def featured(self) -> PlanRun:
        return self.shown.get(PLUGIN) or next(iter(self.shown.values()))

    def curve(self, policy: str) -> list[PlanRun]:
        """The run that is shown is on it too, unless another has as many tokens in all."""
        runs = [self.shown[policy], *(r for r in self.runs if r.policy == policy and r.on_curve)]
        return sorted({run.size: run for run in runs}.values(), key=lambda run: run.size)


def _run(fields: dict[str, Any]) -> PlanRun:
    totals = Totals(
        **{each.name: fields["totals"][each.name] for each in dataclasses.fields(Totals)}
    )
    known = {each.name: fields[each.name] for each in dataclasses.fields(PlanRun)}
    known["totals"] = totals
    return PlanRun(**known)
