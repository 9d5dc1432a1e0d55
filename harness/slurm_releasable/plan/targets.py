"""What makes a pool large enough, and which of two is the smaller."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

from slurm_releasable.plan.outcome import Outcome


@dataclass(frozen=True)
class Targets:
    max_urgent_wait: float | None = None
    max_delay: float | None = None
    prices: Mapping[str, float] = field(default_factory=dict)

    @property
    def are_set(self) -> bool:
        return self.max_urgent_wait is not None or self.max_delay is not None

    def excess(self, outcome: Outcome) -> float:
        """The seconds by which the percentiles pass their targets."""
        waits, delays = outcome.figures["urgent_waits"], outcome.figures["delays"]
        return sum(
            max(0.0, samples.get("p95", 0.0) - (math.inf if most is None else most))
            for samples, most in ((waits, self.max_urgent_wait), (delays, self.max_delay))
        )

    def are_met(self, outcome: Outcome, misfits: int) -> bool:
        """`misfits` jobs fit no size. A pool that keeps out any more is not large enough."""
        runs_all = outcome.left_out <= misfits and not outcome.count("unfinished")
        return runs_all and not self.excess(outcome)

    def cost(self, pools: Mapping[str, int]) -> float:
        return round(sum(self.prices.get(name, 0) * size for name, size in pools.items()), 2)

    def size_order(self, outcome: Outcome) -> tuple[float, int, list[int]]:
        sizes = list(outcome.pools.values())
        return self.cost(outcome.pools), sum(sizes), sizes
