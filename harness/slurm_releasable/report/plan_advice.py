"""A plan in sentences, for whoever signs the license bill."""

from collections.abc import Iterator

from slurm_releasable.report.plan_model import PLUGIN, STOCK, Plan, PlanRun, Pools
from slurm_releasable.report.wording import amount, brief, counted, date, license_name

URGENT_WAIT = "95% of urgent jobs start within"
LONG_DELAY = "95% of long jobs are delayed by at most"
_NOTICEABLE_SECONDS = 60
_LONG_SECONDS = 86400
_UNDER = {PLUGIN: "with the plugin", STOCK: "with stock Slurm", "requeue": "with requeue"}


def advice(plan: Plan) -> list[str]:
    """The recommendation, and then what it rests on."""
    sentences = _by_targets(plan) if plan.has_targets else _without_targets(plan)
    first, *rest = sentences
    # The first sentence gets quoted alone.
    if any(plan.assigned.values()):
        first = f"in this illustration, {first}"
    limits = ["the plan is unfinished"] * plan.interrupted
    if left_out := plan.featured.left_out["count"]:
        limits.append(f"{counted(left_out, 'job')} cannot run")
    if limits:
        first += f" (but {' and '.join(limits)})"
    return [sentence[0].upper() + sentence[1:] + "." for sentence in (first, *rest)]


def tokens(pools: Pools) -> str:
    """As in "80 abaqus and 20 cfx tokens"."""
    *others, last = [f"{size:,} {license_name(name)}" for name, size in pools.items()] or ["no"]
    listed = f"{', '.join(others)} and {last}" if others else last
    return f"{listed} token" + ("" if list(pools.values()) == [1] else "s")


def _under(run: PlanRun) -> str:
    return _UNDER.get(run.policy, f"under {run.policy}")


def _sizes(run: PlanRun) -> str:
    return " and ".join(f"{size:,}" for size in run.pools.values())


def _bill(run: PlanRun) -> tuple[float, int]:
    return run.cost or 0, run.size


def _by_targets(plan: Plan) -> Iterator[str]:
    plugin, stock = plan.smallest.get(PLUGIN), plan.smallest.get(STOCK)
    chosen = plugin or min(plan.smallest.values(), key=_bill, default=None)
    if plugin and stock and _bill(plugin) >= _bill(stock):
        chosen = stock
        yield f"renew {tokens(stock.pools)}: on this trace, the plugin does not let you buy fewer"
    elif plugin and stock:
        yield _instead(f"renew {tokens(plugin.pools)} with the plugin", plugin, stock)
    elif chosen:
        yield f"renew {tokens(chosen.pools)} {_under(chosen)}"
    else:
        yield "no pool size that was tried meets the targets"
    yield f"the {_targets(plan)}"
    if plugin and stock and chosen is plugin:
        yield from _in_return(plugin, stock)
    for policy, run in plan.shown.items():
        if policy not in plan.smallest:
            yield f"{_under(run)}, no size that was tried is enough; {_at_best(run)}"
        elif run is not chosen and run is not stock:
            lost = run.totals.lost_core_hours
            waste = f", and {amount(lost)} core-hours of work are thrown away" if lost else ""
            yield f"{_under(run)}, it takes {tokens(run.pools)}{waste}"
    tried = [run.size for run in plan.runs if chosen and run.policy == chosen.policy]
    if chosen and chosen.size == min(tried):
        yield f"no pool under {counted(chosen.size, 'token')} was tried"


def _at_best(run: PlanRun) -> str:
    return f"at best, with {tokens(run.pools)}, {_got(run)}"


def _in_return(plugin: PlanRun, stock: PlanRun) -> Iterator[str]:
    """A smaller pool has its price in waiting, which a single target does not bound."""
    for text, mine, theirs in (
        (URGENT_WAIT, plugin.totals.urgent_wait_p95, stock.totals.urgent_wait_p95),
        (LONG_DELAY, plugin.totals.long_delay_p95, stock.totals.long_delay_p95),
    ):
        if mine is not None and theirs is not None and mine > theirs + _NOTICEABLE_SECONDS:
            yield f"with the smaller pool, {text} {brief(mine)} rather than {brief(theirs)}"


def _instead(proposal: str, plugin: PlanRun, stock: PlanRun) -> str:
    saved = (stock.cost or 0) - (plugin.cost or 0)
    saving = f", and save {saved:,.0f} a year" if saved > 0 else ""
    return f"{proposal}, instead of {_sizes(stock)} without it{saving}"


def _targets(plan: Plan) -> str:
    parts = _waits(plan.max_urgent_wait, plan.max_delay)
    return ("targets are" if len(parts) > 1 else "target is") + f" that {' and '.join(parts)}"


def _waits(urgent_wait: float | None, delay: float | None) -> list[str]:
    parts = {URGENT_WAIT: urgent_wait, LONG_DELAY: delay}
    return [f"{text} {brief(time)}" for text, time in parts.items() if time is not None]


def _got(run: PlanRun) -> str:
    parts = _waits(run.totals.urgent_wait_p95, run.totals.long_delay_p95)
    return " and ".join(parts) or "no job runs"


def _serves_as_well(run: PlanRun, other: PlanRun) -> bool:
    mine, theirs = run.totals, other.totals
    return (
        run.left_out["count"] <= other.left_out["count"]
        and (mine.urgent_wait_p95 or 0) <= (theirs.urgent_wait_p95 or 0)
        and (mine.long_delay_p95 or 0) <= (theirs.long_delay_p95 or 0)
    )


def _without_targets(plan: Plan) -> Iterator[str]:
    """The mark to meet is then what stock Slurm gives with the trace's own pool."""
    stock, featured = plan.shown.get(STOCK), plan.featured
    matching = [r for r in plan.runs if r.policy == PLUGIN and stock and _serves_as_well(r, stock)]
    plugin = min(matching, key=_bill, default=None)
    if plugin and stock and _bill(plugin) < _bill(stock):
        yield _instead(f"renew {tokens(plugin.pools)} with the plugin", plugin, stock)
        yield f"that serves as well: {_got(plugin)}"
    elif stock and featured.policy == PLUGIN and featured.totals.urgent_jobs:
        waits = [brief(run.totals.urgent_wait_p95) for run in (featured, stock)]
        other_size = f" and with {_sizes(stock)}" if stock.pools != featured.pools else ""
        yield (
            f"with {tokens(featured.pools)}, 95% of urgent jobs start within {waits[0]} with the "
            f"plugin, and within {waits[1]} without it{other_size}"
        )
        yield from _stock_needs(plan, featured)
    else:
        yield f"with {tokens(featured.pools)} and {_under(featured)}, {_got(featured)}"
    yield "to size the pool for waits of your choice, give --max-urgent-wait and --max-delay"


def _stock_needs(plan: Plan, plugin: PlanRun) -> Iterator[str]:
    wait = plugin.totals.urgent_wait_p95 or 0
    stock = [run for run in plan.runs if run.policy == STOCK and run.size >= plugin.size]
    enough = [run for run in stock if (run.totals.urgent_wait_p95 or 0) <= wait]
    if not enough:
        yield "no size that was tried lets stock Slurm start them as soon"
    elif (smallest := min(enough, key=_bill)).size > plugin.size:
        yield f"stock Slurm starts them as soon only with {tokens(smallest.pools)}"


def cautions(plan: Plan) -> Iterator[str]:
    """What a reader must know before trusting the recommendation."""
    if plan.interrupted:
        yield "The plan was stopped early. A size that was not tried may be better."
    made_up = {"tokens": "how many tokens each job needs", "urgency": "which jobs are urgent"}
    if assigned := [text for key, text in made_up.items() if plan.assigned.get(key)]:
        yield (
            f"A rule assigned {' and '.join(assigned)}; that is not from the trace. "
            "The figures are an illustration, and no ground for a purchase."
        )
    check = plan.trace_check or {}
    model, real = check.get("model_wait_mean") or 0, check.get("trace_wait_mean") or 0
    if max(model, real) > 2 * min(model, real) + _NOTICEABLE_SECONDS:
        yield (
            f"The model does not fit this site well: its jobs wait {brief(model)} on average, "
            f"and the real ones waited {brief(real)}."
        )
    if chosen := plan.smallest.get(plan.featured.policy):
        yield from _doubts(plan, chosen)
    if left_out := plan.featured.left_out["count"]:
        first = ", ".join(map(str, plan.featured.left_out["jobs"][:5]))
        yield (
            f"Left out, as too large for {tokens(plan.featured.pools)}: {counted(left_out, 'job')} "
            f"({first}{', ...' if left_out > 5 else ''})."
        )


def _doubts(plan: Plan, chosen: PlanRun) -> Iterator[str]:
    delay = chosen.totals.long_delay_p95 or 0
    if plan.max_delay is None and delay > _LONG_SECONDS:
        yield (
            f"Long jobs have no target, and one in twenty is delayed by {brief(delay)} or more. "
            "Give --max-delay before you rely on this size."
        )
    larger = (run for run in plan.curve(chosen.policy) if run.size > chosen.size)
    if missed := [run for run in larger if not run.meets_targets]:
        yield (
            f"A larger pool, of {tokens(missed[-1].pools)}, misses the targets, so the smallest "
            "may meet them by luck."
        )


def scope(plan: Plan) -> str:
    totals = plan.featured.totals
    period = f"over {brief(totals.length)}"
    if plan.origin is not None:
        period = f"from {date(plan.origin)} to {date(plan.origin + totals.length, plan.zone)}"
    jobs = f"{counted(totals.jobs, 'job')}, {totals.urgent_jobs:,} of them urgent"
    return f"Simulated from {plan.trace}: {jobs}, {period}."


def assumptions(plan: Plan) -> Iterator[str]:
    yield from plan.notes
    for name, price in plan.prices.items():
        yield f"a token of {license_name(name)} costs {amount(price)} a year"
    if check := plan.trace_check:
        pools = tokens(check["pools"]) if check["pools"] else "no limit on tokens"
        yield (
            f"to judge the model: with {pools} and stock Slurm, its jobs wait "
            f"{brief(check['model_wait_mean'])} on average, and those of the trace waited "
            f"{brief(check['trace_wait_mean'])}; half of its starts are within "
            f"{brief(check['start_error_median'])} of the real ones, and 95% within "
            f"{brief(check['start_error_p95'])}"
        )
