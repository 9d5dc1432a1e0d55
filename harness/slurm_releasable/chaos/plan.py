"""Turn a seed and a duration into a scenario. Nothing here looks at a cluster or a clock."""

import heapq
import random
from dataclasses import dataclass, field
from typing import Any

import yaml

from slurm_releasable.chaos import actions
from slurm_releasable.chaos.action import Action, Step
from slurm_releasable.chaos.cluster import ChaosCluster
from slurm_releasable.chaos.server_actions import server_trouble

MAX_SECONDS = 3600
"""A longer plan could pass the size limit of a scenario file."""

# The checker's time limits run only once 30 s have passed with no fault, so faults come in storms.
_STORM_SECONDS, _CALM_SECONDS, _FIRST_STORM = 45.0, 45.0, 5.0
_STORMS_PER_FAIL_OVER = 4
_DRAIN_SECONDS = 180
_PENDING_PER_NAME = 3
_SIZED_SHARE = 0.4
_PER_SECOND = {
    "low": 0.5,
    "spare": 0.04,
    "mid": 0.3,
    "urgent": 1.8,
    "filler": 0.15,
    "srun": 0.25,
    "reserved": 0.15,
    "plain": 0.05,
    "trim": 0.25,
    "operator": 0.48,
    "trouble": 0.1,
    "server": 0.15,
    "fault": 0.4,
}
_SPECIAL_JOBS = {
    "filler": actions.filler,
    "srun": actions.srun_job,
    "reserved": actions.reserved_job,
    "plain": actions.plain_job,
}
_STEP_SECONDS = {"restart": 1.0, "start": 0.7, "node-up": 1.0, "reconfigure": 1.0, "fail-over": 8.0}
_OTHER_STEP_SECONDS = 0.04


@dataclass(frozen=True)
class Entry:
    step: Step
    time: float
    """Planned seconds from the start."""
    counts_as: tuple[str, str] | None = None
    """A group, such as `faults`, and a kind."""


@dataclass
class Plan:
    seed: int
    seconds: float
    chaos_cluster: ChaosCluster
    cluster: dict[str, Any]
    entries: list[Entry] = field(default_factory=list)

    def text(self) -> str:
        """The scenario file, with a step on each line."""
        head = {"version": 1, "name": f"chaos with seed {self.seed} for {self.seconds:g} s"}
        head |= {"allow": "refusals"} if self.chaos_cluster.outside_use else {}
        steps = (_dump(entry.step, default_flow_style=True) for entry in self.entries)
        return _dump(head | {"cluster": self.cluster}) + "steps:\n  - " + "  - ".join(steps)


class _Dumper(yaml.SafeDumper):
    def represent_scalar(self, tag: str, value: Any, style: str | None = None) -> yaml.ScalarNode:
        return super().represent_scalar(tag, value, "|" if "\n" in value else style)


def _dump(value: object, default_flow_style: bool = False) -> str:
    return yaml.dump(
        value, Dumper=_Dumper, sort_keys=False, width=1 << 20, default_flow_style=default_flow_style
    )


class _Planner:
    def __init__(
        self, seed: int, seconds: float, sanitizer: str | None, lends_memory: bool
    ) -> None:
        self._rng = random.Random(f"chaos {seed}")
        chaos_cluster = ChaosCluster.draw(self._rng, lends_memory)
        cluster = chaos_cluster.cluster() | ({"sanitizer": sanitizer} if sanitizer else {})
        self.plan = Plan(seed, seconds, chaos_cluster, cluster)
        self._sanitizer = sanitizer
        self._now = 0.0
        self._undos: list[tuple[float, int, Action]] = []
        self._next_fail_over = _FIRST_STORM + _STORM_SECONDS / 2

    def fill(self) -> None:
        rng = self._rng
        self._add(self.plan.chaos_cluster.first_steps())
        for _ in range(32):
            self._act("low")
        while self._now < self.plan.seconds:
            gap = round(rng.expovariate(sum(_PER_SECOND.values())) - _OTHER_STEP_SECONDS, 2)
            if gap > 0.02:
                self._add([{"sleep": gap}])
            while self._undos and self._undos[0][0] <= self._now:
                self._undo_next()
            self._act(rng.choices(list(_PER_SECOND), list(_PER_SECOND.values()))[0])
        self._drain()

    def _act(self, what: str) -> None:
        rng, chaos_cluster = self._rng, self.plan.chaos_cluster
        if what == "trim":
            self._add([actions.helper(f"trim {_PENDING_PER_NAME}")])
        elif what == "operator":
            self._take("commands", *actions.operator(rng, chaos_cluster))
        elif what == "trouble" and chaos_cluster.lends_memory and rng.random() < 0.3:
            self._take("troubles", *actions.swap_trouble(rng))
        elif what == "trouble":
            self._take("troubles", *actions.trouble(rng))
        elif what == "server":
            if chaos_cluster.outside_use:
                self._take("troubles", *server_trouble(rng, chaos_cluster))
        elif what == "fault":
            self._fault()
        elif what in _SPECIAL_JOBS:
            self._add([_SPECIAL_JOBS[what](rng, chaos_cluster)], ("jobs", what))
        elif chaos_cluster.lends_memory and what != "spare" and rng.random() < _SIZED_SHARE:
            self._add([actions.sized_job(rng, chaos_cluster, what)], ("jobs", "sized"))
        else:
            self._add([actions.job(rng, chaos_cluster, what)], ("jobs", what))

    def _fault(self) -> None:
        period = _STORM_SECONDS + _CALM_SECONDS
        if (self._now - _FIRST_STORM) % period > _STORM_SECONDS:
            return
        # So that the fault is likely to meet a handover.
        self._act("urgent")
        if self.plan.chaos_cluster.backup and self._now >= self._next_fail_over:
            self._next_fail_over += period * _STORMS_PER_FAIL_OVER
            self._take("faults", *actions.fail_over(self._rng))
        else:
            self._take("faults", *actions.fault(self._rng))

    def _take(self, group: str, kind: str, action: Action) -> None:
        if action.subject and any(action.subject == each.subject for *_, each in self._undos):
            return
        if kind.endswith("reconfigure") and self._sanitizer == "valgrind":
            return  # The new process would run outside valgrind.
        self._add(action.steps, (group, kind))
        if action.undo:
            heapq.heappush(self._undos, (self._now + action.lasts, len(self.plan.entries), action))

    def _undo_next(self) -> None:
        self._add(heapq.heappop(self._undos)[2].undo)

    def _add(self, steps: list[Step], counts_as: tuple[str, str] | None = None) -> None:
        for index, step in enumerate(steps):
            self.plan.entries.append(Entry(step, self._now, None if index else counts_as))
            action = next(iter(step))
            self._now += step.get("sleep", _STEP_SECONDS.get(action, _OTHER_STEP_SECONDS))

    def _drain(self) -> None:
        """No job is cancelled from here on: each must get its tokens and end by itself."""
        while self._undos:
            self._undo_next()
        self._add([actions.helper(each) for each in ("finish", "resume", "release")])
        empty = {"run": "chaos left", "output": {"equals": ""}}
        self._add([{"expect": {"command": empty}, "within": _DRAIN_SECONDS}])


def make_plan(
    seed: int, seconds: float, sanitizer: str | None = None, lends_memory: bool = False
) -> Plan:
    planner = _Planner(seed, seconds, sanitizer, lends_memory)
    planner.fill()
    return planner.plan
