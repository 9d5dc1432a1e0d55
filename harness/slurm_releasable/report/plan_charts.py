"""A plan's charts. Places are percentages from the top left, so that a chart fits any width."""

import math
import statistics
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import NamedTuple

from slurm_releasable.report.plan_advice import LONG_DELAY, URGENT_WAIT, tokens
from slurm_releasable.report.plan_model import Plan, PlanRun
from slurm_releasable.report.templates import MOST_ACCOUNTS, OTHER_ACCOUNTS
from slurm_releasable.report.wording import NO_ACCOUNT, amount, brief, license_name, moment

_DAY = 86400
_MOST_TICKS = 8
_MOST_DAYS = 180
_WAITS = {
    **{0: "0", 10: "10 s", 60: "1 min", 600: "10 min", 3600: "1 h", 21600: "6 h"},
    **{_DAY: "1 day", 7 * _DAY: "1 week", 30 * _DAY: "30 days", 365 * _DAY: "1 year"},
}
_STEPS = (60, 300, 600, 1800, 3600, 10800, 21600, 43200, _DAY, 2 * _DAY, 7 * _DAY, 14 * _DAY)


class Tick(NamedTuple):
    place: float
    label: str


class Point(NamedTuple):
    x: float
    y: float
    label: str
    chosen: bool


class Shape(NamedTuple):
    """A line through its points, or without points an area. `style` is a class of the page."""

    name: str
    style: str
    path: str
    points: Sequence[Point] = ()


@dataclass
class Chart:
    title: str
    x_title: str
    x_ticks: list[Tick]
    y_ticks: list[Tick]
    # A target or the pool, as a dashed line.
    mark: Tick | None
    shapes: list[Shape] = field(default_factory=list)


def curves(plan: Plan) -> Iterator[Chart]:
    for title, target, figure in (
        (URGENT_WAIT, plan.max_urgent_wait, "urgent_wait_p95"),
        (LONG_DELAY, plan.max_delay, "long_delay_p95"),
    ):
        lines = {
            policy: [
                (run, seconds)
                for run in plan.curve(policy)
                if (seconds := getattr(run.totals, figure)) is not None
            ]
            for policy in plan.shown
        }
        if any(lines.values()):
            yield _curve(plan, title, target, lines)


def _curve(
    plan: Plan, title: str, target: float | None, lines: dict[str, list[tuple[PlanRun, float]]]
) -> Chart:
    sizes = [run.size for line in lines.values() for run, _ in line]
    waits = [seconds for line in lines.values() for _, seconds in line]
    waits += [] if target is None else [target]
    bottom = max(wait for wait in _WAITS if wait <= min(waits))
    top = max(max(waits) * 1.2, next((wait for wait in _WAITS if wait > bottom), 0))
    margin = (max(sizes) - min(sizes)) * 0.03 or 1
    x_of = _scale(min(sizes) - margin, max(sizes) + margin)

    def y_of(seconds: float) -> float:
        """Waits range from seconds to days, so the scale is logarithmic above a few seconds."""
        return _scale(math.log(top + 3), math.log(bottom + 3))(math.log(seconds + 3))

    pools = plan.featured.pools
    chart = Chart(
        title,
        f"{license_name(next(iter(pools)))} tokens"
        if len(pools) == 1
        else "tokens of all licenses",
        [Tick(x_of(size), amount(size)) for size in _round_numbers(min(sizes), max(sizes))],
        [Tick(y_of(wait), label) for wait, label in _WAITS.items() if bottom <= wait <= top],
        None if target is None else Tick(y_of(target), f"target, {brief(target)}"),
    )
    for policy, line in lines.items():
        points = [
            Point(
                *(x_of(run.size), y_of(seconds)),
                f"{run.name}, {tokens(run.pools)}: {brief(seconds)}",
                run is plan.smallest.get(policy),
            )
            for run, seconds in line
        ]
        if points:
            path = "M" + "L".join(f"{point.x},{point.y}" for point in points)
            chart.shapes.append(Shape(plan.shown[policy].name, policy, path, points))
    return chart


def _scale(least: float, most: float) -> Callable[[float], float]:
    return lambda value: round(100 * (value - least) / (most - least), 2)


def _round_numbers(least: float, most: float, at_most: int = _MOST_TICKS) -> range:
    steps = (digit * 10**power for power in range(20) for digit in (1, 2, 5))
    step = next(step for step in steps if (most - least) / step < at_most)
    return range(math.ceil(least / step) * step, math.floor(most) + 1, step)


def use_charts(plan: Plan, run: PlanRun) -> Iterator[Chart]:
    """A chart for each license, with the accounts stacked."""
    if not run.use:
        return
    for resource, series in run.use["tokens"].items():
        step, accounts = _coarser(run.use["step"], series)
        count = max(map(len, accounts.values()), default=0)
        pool = run.pools.get(resource, 0)
        top = max(1, pool, *map(sum, zip(*accounts.values(), strict=True))) * 1.05
        height = _scale(top, 0)
        chart = Chart(
            f"{license_name(resource)} tokens in use, as the mean of each {brief(step)}",
            "time from the first job" if plan.origin is None else plan.zone,
            list(_time_ticks(plan.origin, max(1, step * count))),
            [Tick(height(number), amount(number)) for number in _round_numbers(0, top, 5)],
            Tick(height(pool), f"pool, {pool:,}"),
        )
        tops = [0.0] * count
        for account, means in accounts.items():
            tops = [below + mean for below, mean in zip(tops, means, strict=True)]
            outline = (f"V{height(y)}H{100 * n / count:.2f}" for n, y in enumerate(tops, 1))
            name = account or (NO_ACCOUNT if len(accounts) > 1 else "jobs")
            shape = Shape(name, _color(plan, account), f"M0,100{''.join(outline)}V100Z")
            chart.shapes.insert(0, shape)  # the highest is drawn first
        yield chart


def _coarser(step: float, series: dict[str, list[float]]) -> tuple[float, dict[str, list[float]]]:
    """A year of stacked days cannot be read, and one of weeks can."""
    if step != _DAY or all(len(means) <= _MOST_DAYS for means in series.values()):
        return step, series
    return 7 * step, {
        account: [statistics.fmean(means[day : day + 7]) for day in range(0, len(means), 7)]
        for account, means in series.items()
    }


def _color(plan: Plan, account: str) -> str:
    """An account has the same color in every chart."""
    uses = (run.use["tokens"] for run in (plan.featured, *plan.shown.values()) if run.use)
    names = dict.fromkeys(name for use in uses for accounts in use.values() for name in accounts)
    names.pop(OTHER_ACCOUNTS, None)
    colored = list(names)[:MOST_ACCOUNTS]
    return f"c{colored.index(account) if account in colored else MOST_ACCOUNTS}"


def _time_ticks(origin: float | None, length: float) -> Iterator[Tick]:
    start = origin or 0
    x_of = _scale(start, start + length)
    step = next((step for step in _STEPS if length / step < _MOST_TICKS), None)
    if step is None and origin is not None:
        for month in _months(origin, length):
            yield Tick(x_of(month.timestamp()), f"{month:%b %Y}")
        return
    step = step or _round_numbers(0, length / _DAY).step * _DAY
    for number, time in enumerate(range(math.ceil(start / step) * step, int(start + length), step)):
        at = moment(time)
        if origin is None:
            label = f"day {time // _DAY}" if step >= _DAY else f"{time // 3600}:{at:%M}"
        elif time % _DAY:
            label = f"{at:%H:%M}" if number else f"{at.day} {at:%b %H:%M}"
        else:
            label = f"{at.day} {at:%b}" + ("" if number else f" {at.year}")
        yield Tick(x_of(time), label)


def _months(origin: float, length: float) -> Iterator[datetime]:
    first, last = (at.year * 12 + at.month - 1 for at in map(moment, (origin, origin + length)))
    step = math.ceil((last - first) / _MOST_TICKS) or 1
    for month in range(first + 1, last + 1, step):
        yield datetime(month // 12, month % 12 + 1, 1, tzinfo=UTC)
