"""The figures of one simulation."""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from slurm_releasable.plan.workload import Workload
from slurm_releasable.report.totals import Totals


@dataclass(frozen=True)
class Outcome:
    workload: Workload
    policy: str
    pools: Mapping[str, int]
    """As they would be bought, so with Headroom."""
    usable: Mapping[str, int]
    figures: Mapping[str, Any]
    """What the planner printed."""

    def named(self, *groups: str) -> list[str]:
        """The first few of the jobs that are `unfinished`, `over_pool` or `over_nodes`."""
        return [self.workload.ids[at] for group in groups for at in self.figures[group]["first"]]

    def count(self, *groups: str) -> int:
        return sum(self.figures[group]["count"] for group in groups)

    @property
    def left_out(self) -> int:
        return self.count("over_pool", "over_nodes")

    def token_hours(self, resource: str) -> float:
        at = list(self.pools).index(resource)
        return float(sum(account["token_hours"][at] for account in self.figures["accounts"]))

    def peak_allocated(self, resource: str) -> int:
        return int(self.figures["peaks"][list(self.pools).index(resource)]["allocated"])

    @property
    def totals(self) -> Totals:
        figures = self.figures
        waits, delays = figures["urgent_waits"], figures["delays"]
        capacity = sum(self.usable.values()) * figures["length"] / 3600
        useful = sum(map(self.token_hours, self.pools))
        return Totals(
            jobs=figures["jobs"],
            unfinished_jobs=self.count("unfinished"),
            urgent_jobs=waits["count"],
            urgent_wait_median=waits.get("median"),
            urgent_wait_p95=waits.get("p95"),
            long_jobs=delays["count"],
            long_delay_median=delays.get("median"),
            long_delay_p95=delays.get("p95"),
            long_delay_mean=delays.get("mean"),
            lost_core_hours=figures["lost_core_hours"],
            token_use=round(useful / capacity, 4) if capacity else None,
            peak_tokens=max((peak["working"] for peak in figures["peaks"]), default=0),
            preemptions=figures["preemptions"],
            length=figures["length"],
        )

    def as_json(self) -> dict[str, Any]:
        accounts = {
            name: {
                "jobs": each["waits"]["count"],
                "wait_mean": each["waits"]["mean"],
                "wait_p95": each["waits"]["p95"],
                "token_hours": dict(zip(self.pools, each["token_hours"], strict=True)),
            }
            for name, each in zip(self.workload.accounts, self.figures["accounts"], strict=True)
            if each["waits"]["count"]
        }
        waited = sum(each["jobs"] * each["wait_mean"] for each in accounts.values())
        return {
            "policy": self.policy,
            "pools": dict(self.pools),
            "totals": dataclasses.asdict(self.totals),
            "wait_mean": round(waited / max(1, self.figures["jobs"]), 3),
            "left_out": {
                "count": self.left_out,
                "jobs": self.named("over_pool", "over_nodes")[:20],
            },
            "accounts": accounts,
        }

    def use(self) -> dict[str, Any]:
        lines = iter(self.figures["use"])
        series = self.workload.charted or [""]
        tokens = {name: {account: next(lines) for account in series} for name in self.pools}
        return {"step": self.figures["step"], "tokens": tokens}
