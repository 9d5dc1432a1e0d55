"""A plan's tables, for the terminal, the page and CSV."""

import dataclasses
from collections import Counter
from collections.abc import Callable, Sequence

from slurm_releasable.report.export import Rows
from slurm_releasable.report.plan_advice import tokens
from slurm_releasable.report.plan_model import Plan, PlanRun
from slurm_releasable.report.tables import Table, table_of
from slurm_releasable.report.totals import HOUR, Totals
from slurm_releasable.report.wording import NO_ACCOUNT, amount, duration, license_name

_MOST_ACCOUNTS = 200


def _runs(plan: Plan, title: str, runs: Sequence[PlanRun], *, named: bool) -> Table:
    def size_of(resource: str) -> Callable[[PlanRun], str]:
        return lambda run: amount(run.pools.get(resource))

    sizes = {f"{license_name(name)} tokens": size_of(name) for name in plan.featured.pools}
    figures: dict[str, Callable[[PlanRun], str]] = {
        "Meets targets": lambda run: {True: "yes", False: "no", None: "-"}[run.meets_targets],
        "Cost a year": lambda run: amount(run.cost),
        "Urgent wait, 95%": lambda run: duration(run.totals.urgent_wait_p95),
        "Long jobs' delay, 95%": lambda run: duration(run.totals.long_delay_p95),
        "Lost core-hours": lambda run: amount(run.totals.lost_core_hours),
        "Tokens at work": lambda run: _percent(run.totals.token_use),
        "Jobs too large": lambda run: amount(run.left_out["count"] or None),
    }
    return table_of(title, runs, {"Policy": lambda run: run.name} if named else {}, sizes | figures)


def _percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.0%}"


def summary(plan: Plan) -> Table:
    title = "The smallest pool for each policy" if plan.has_targets else "The policies compared"
    return _runs(plan, title, list(plan.shown.values()), named=True)


def sizes(plan: Plan) -> list[Table]:
    """For each policy, the figures behind its curves."""
    return [
        _runs(plan, f"{run.name} ({policy})", plan.curve(policy), named=False)
        for policy, run in plan.shown.items()
    ]


def licenses(plan: Plan) -> Table:
    run, used = plan.featured, dict.fromkeys(plan.featured.pools, 0.0)
    for account in run.accounts.values():
        for resource in used:
            used[resource] += account["token_hours"].get(resource, 0)

    def share(resource: str) -> float | None:
        capacity = run.pools[resource] * run.totals.length / HOUR
        return used[resource] / capacity if capacity else None

    def cost(resource: str) -> float | None:
        return plan.prices[resource] * run.pools[resource] if resource in plan.prices else None

    figures: dict[str, Callable[[str], str]] = {
        "Pool": lambda resource: amount(run.pools[resource]),
        "Cost a year": lambda resource: amount(cost(resource)),
        "Token-hours": lambda resource: amount(used[resource]),
        "In use": lambda resource: _percent(share(resource)),
    }
    return table_of("By license", list(used), {"License": license_name}, figures)


def accounts(plan: Plan) -> Table:
    own = plan.featured.accounts
    used = Counter({name: sum(each["token_hours"].values()) for name, each in own.items()})

    def hours_of(resource: str) -> Callable[[str], str]:
        return lambda name: amount(own[name]["token_hours"].get(resource, 0))

    def wait_under(run: PlanRun) -> Callable[[str], str]:
        return lambda name: duration(run.accounts.get(name, {}).get("wait_mean"))

    figures: dict[str, Callable[[str], str]] = {"Jobs": lambda name: amount(own[name]["jobs"])}
    figures |= {f"{license_name(r)} token-hours": hours_of(r) for r in plan.featured.pools}
    figures |= {f"{run.name}, mean wait": wait_under(run) for run in plan.shown.values()}
    pools = "; ".join(f"{run.name}: {tokens(run.pools)}" for run in plan.shown.values())
    names = [name for name, _ in used.most_common()] if any(own) else []
    return table_of(
        "By account",
        names,
        {"Account": lambda name: name or NO_ACCOUNT},
        figures,
        f"{pools}.",
        _MOST_ACCOUNTS,
    )


def csv_rows(plan: Plan) -> Rows:
    """A row for each run."""
    resources = list(plan.featured.pools)
    yield [
        *("policy", *resources, "meets_targets", "smallest", "cost", "saving"),
        *(*(field.name for field in dataclasses.fields(Totals)), "wait_mean", "left_out"),
    ]
    for run in plan.runs:
        smallest = plan.smallest.get(run.policy) is run
        yield [
            *(run.policy, *map(run.pools.get, resources), run.meets_targets),
            smallest if plan.has_targets else None,
            *(run.cost, plan.saving.get(run.policy) if smallest else None),
            *(*dataclasses.astuple(run.totals), run.wait_mean, run.left_out["count"]),
        ]
