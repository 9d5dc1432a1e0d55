"""A sweep's result, as `releasable plan --json` prints it."""

from collections.abc import Iterator
from typing import Any

from slurm_releasable.plan.outcome import Outcome
from slurm_releasable.plan.sweep import Sweep

VERSION = 1
_MOST_NAMED = 5


def results(sweep: Sweep) -> dict[str, Any]:
    targets = sweep.targets
    policies = [policy for policy in sweep.policies if sweep.outcomes(policy)]
    document: dict[str, Any] = {
        "targets": {"max_urgent_wait": targets.max_urgent_wait, "max_delay": targets.max_delay},
        "prices": dict(targets.prices),
        "runs": [run for policy in policies for run in _runs(sweep, policy)],
        "closest_pool": {},
        "saving": {},
    }
    if not targets.are_set:
        return document
    smallest = {name: dict(found[0].pools) for name in policies if (found := sweep.meeting(name))}
    document["smallest_pool"] = {name: smallest.get(name) for name in policies}
    for name in policies:
        if name not in smallest:
            document["closest_pool"][name] = dict(sweep.closest(name).pools)
        elif name != "stock" and "stock" in smallest and targets.prices:
            saving = targets.cost(smallest["stock"]) - targets.cost(smallest[name])
            document["saving"][name] = round(saving, 2)
    return document


def _shown(sweep: Sweep, policy: str) -> Outcome:
    if sweep.targets.are_set:
        return next(iter(sweep.meeting(policy)), None) or sweep.closest(policy)
    present = sum(sweep.present)
    return min(
        sweep.outcomes(policy),
        key=lambda each: (each.left_out, abs(sum(each.pools.values()) - present)),
    )


def _runs(sweep: Sweep, policy: str) -> Iterator[dict[str, Any]]:
    targets, shown, misfits = sweep.targets, _shown(sweep, policy), sweep.misfits
    for outcome in sweep.outcomes(policy):
        is_shown = outcome is shown
        yield outcome.as_json() | {
            "on_curve": tuple(outcome.pools.values()) in sweep.curve
            or (is_shown and len(outcome.pools) == 1),
            "meets_targets": targets.are_met(outcome, misfits) if targets.are_set else None,
            "cost": targets.cost(outcome.pools) if targets.prices else None,
            "use": outcome.use() if is_shown else None,
        }


def _some(names: list[object], count: int) -> str:
    return ", ".join(map(str, names[:_MOST_NAMED])) + (", ..." if count > _MOST_NAMED else "")


def findings(sweep: Sweep) -> Iterator[str]:
    """Notes on what the figures leave out."""
    policies = [policy for policy in sweep.policies if sweep.outcomes(policy)]
    roomiest = min((sweep.outcomes(name)[-1] for name in policies), key=lambda each: each.left_out)
    reasons = {
        "over_pool": "more tokens than any size tried",
        "over_nodes": "no nodes can hold them",
    }
    for group, reason in reasons.items():
        if count := roomiest.count(group):
            yield f"jobs left out: {count} ({reason}): {_some([*roomiest.named(group)], count)}"
    if sweep.targets.max_urgent_wait is not None and not roomiest.totals.urgent_jobs:
        yield "no job is urgent, so every size meets --max-urgent-wait; --urgent names some"
    for policy in policies:
        shown = _shown(sweep, policy)
        if count := shown.count("unfinished"):
            names = _some([*shown.named("unfinished")], count)
            yield f"jobs that can never start under {policy}, in the size shown: {count}: {names}"
        if sweep.targets.are_set and (worse := _larger_but_worse(sweep, policy)):
            sizes = _some([sum(each.pools.values()) for each in worse], len(worse))
            yield f"under {policy}, some larger pools miss the targets again: {sizes} tokens"


def _larger_but_worse(sweep: Sweep, policy: str) -> list[Outcome]:
    meeting, misfits = sweep.meeting(policy), sweep.misfits
    return [
        each
        for each in (sweep.outcomes(policy) if meeting else ())
        if all(size >= meeting[0].pools[name] for name, size in each.pools.items())
        and not sweep.targets.are_met(each, misfits)
    ]
