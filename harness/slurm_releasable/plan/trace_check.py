"""How far the model's starts under stock Slurm are from those in the trace."""

from dataclasses import replace
from typing import Any

from slurm_releasable.plan.simulator import Simulator, Trial
from slurm_releasable.plan.sweep import UNLIMITED


def check_against_trace(
    simulator: Simulator, pools: dict[str, int], has_own_ranks: bool
) -> dict[str, Any] | None:
    """What was assigned did not hold the trace's jobs back, so it is left out."""
    workload, plan = simulator.workload, simulator.workload.plan
    if not workload.has_waits:
        return None
    if not has_own_ranks:
        alike = {name: replace(each, tier=1) for name, each in plan.partitions.items()}
        workload = replace(workload, plan=replace(plan, partitions=alike))
    sizes = tuple(pools.get(name, UNLIMITED) for name in plan.pools)
    figures = simulator.run(Trial("stock", sizes), workload, compares=True).figures
    if not figures["start_errors"]["count"]:
        return None
    return {
        "jobs": figures["start_errors"]["count"],
        "pools": pools,
        "trace_wait_mean": figures["traced_waits"]["mean"],
        "model_wait_mean": figures["modeled_waits"]["mean"],
        "start_error_median": figures["start_errors"]["median"],
        "start_error_p95": figures["start_errors"]["p95"],
    }
