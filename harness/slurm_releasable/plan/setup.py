"""The cluster of one simulation, as src/planner/setup.c reads it: numbers and counted texts."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from slurm_releasable.plan.workload import OTHER_ACCOUNTS, Workload
from slurm_releasable.replay import policy as policies
from slurm_releasable.replay.plan import Plan
from slurm_releasable.replay.site import Site
from slurm_releasable.slurm.duration import parse_duration

_VERSION = 3
# From a stop on the nodes to the preemptor's launch; docs/performance.md has the measurement.
_HANDOVER_OVERHEAD = 0.05
DEFAULT_SWAP_RATE = 500
"""MB a second: a guess for a solid-state disk."""
_CHART_STEPS = (60, 300, 900, 3600, 3 * 3600, 6 * 3600, 12 * 3600, 86400)
_MOST_STEPS = 380
_LARGEST = 2**40


class Latencies(NamedTuple):
    handover: float
    overhead: float = 0
    """For which each run has its cores and tokens, on top of the trace's run time."""
    swap_rate: int = DEFAULT_SWAP_RATE


def parameters(site: Site, key: str) -> dict[str, str]:
    words = site.settings.get(key, "").lower().split(",")
    return dict(word.strip().partition("=")[::2] for word in words)


def _number(named: Mapping[str, str], key: str, default: int) -> int:
    text = named.get(key, "")
    return int(text) if text.isdecimal() and len(text) < 10 else default


def default_handover(site: Site) -> float:
    grace = _number(parameters(site, "PreemptParameters"), "suspend_grace_time", 2)
    return grace + _HANDOVER_OVERHEAD


def _exempt_seconds(site: Site) -> int:
    try:
        return parse_duration(site.settings.get("PreemptExemptTime", "0")) or 0
    except ValueError:  # -1 also means none
        return 0


def _settings(workload: Workload, policy: str, latencies: Latencies, compares: bool) -> list[int]:
    site = workload.plan.site
    scheduler = parameters(site, "SchedulerParameters")
    has_backfill = not site.settings.get("SchedulerType", "").lower().endswith("builtin")
    has_backfill &= scheduler.get("bf_interval") != "-1"
    step = next((each for each in _CHART_STEPS if workload.span < each * _MOST_STEPS), 86400)
    return [
        policies.POLICIES.index(policy),
        round(latencies.handover * 1000),
        round(latencies.overhead * 1000),
        latencies.swap_rate,
        policies.REQUEUE_DELAY * 1000,
        site.kill_pause * 1000,
        _exempt_seconds(site) * 1000,
        max(1, _number(scheduler, "bf_interval", 30)) * 1000 * has_backfill,
        _number(scheduler, "bf_window", 1440) * 60_000,
        _number(scheduler, "bf_max_job_test", 500),
        int("youngest_first" in parameters(site, "PreemptParameters")),
        _number(site.settings, "DefMemPerNode", 0),
        step * 1000,
        int(compares),
    ]


def _spread(size: int, weights: list[int]) -> Iterator[int]:
    """A GRES of another size than the site's lies on the same nodes, in the same proportions."""
    whole, passed = sum(weights) or 1, 0
    for weight in weights:
        yield size * (passed + weight) // whole - size * passed // whole
        passed += weight


def _text(text: str) -> str:
    return f"{len(text.encode(errors='replace'))} {text}"


def _line(*words: object) -> str:
    return " ".join(map(str, words))


def _list(lines: Iterable[str]) -> str:
    items = list(lines)
    return "\n".join([str(len(items)), *items])


def _tres(plan: Plan, name: str) -> str:
    sizes, is_gres = [plan.pools[name]], plan.site.is_gres(name)
    if is_gres:
        weights = [node.gres.get(name, 0) for node in plan.site.nodes.values()]
        sizes = list(_spread(plan.pools[name], weights))
    return _line(_text(policies.tres_name(plan, name)), int(is_gres), *sizes)


def _accounts(workload: Workload) -> Iterator[str]:
    series = {name: index for index, name in enumerate(workload.charted)}
    for name in workload.accounts:
        parent = workload.plan.site.parents.get(name, "root" if name != "root" else "")
        yield _line(_text(name), _text(parent), series.get(name, series.get(OTHER_ACCOUNTS, 0)))


def setup_text(
    workload: Workload, policy: str, pools: Mapping[str, int], latencies: Latencies, compares: bool
) -> bytes:
    """`pools` are what jobs may use. With `compares`, the starts are set beside the trace's."""
    plan = replace(workload.plan, pools=dict(pools))
    nodes, partitions, resources = (
        {name: index for index, name in enumerate(names)}
        for names in (plan.site.nodes, plan.partitions, plan.pools)
    )
    sections = [
        _line(_VERSION, *_settings(workload, policy, latencies, compares)),
        _text(policies.releasable_conf(plan) if policy == "releasable" else ""),
        _list(_line(node.cpus, min(node.memory_mb, _LARGEST)) for node in plan.site.nodes.values()),
        _list(
            _line(each.tier, int(each.protected), len(members), *members)
            for each in plan.partitions.values()
            for members in [sorted({nodes[name] for name in each.nodes})]
        ),
        _list(_tres(plan, name) for name in resources),
        _list(_accounts(workload)),
        _list(
            _line(
                partitions[kind.partition],
                len(kind.tokens),
                *(f"{resources[name]} {min(count, _LARGEST)}" for name, count in kind.tokens),
            )
            for kind in workload.kinds
        ),
    ]
    return "\n".join(sections).encode(errors="replace")
