"""Turn a seed and a duration into a scenario. Nothing here looks at a cluster or a clock."""

import heapq
import random
from dataclasses import dataclass, field
from typing import Any

import yaml

from slurm_releasable.chaos import moves
from slurm_releasable.chaos.moves import Move, Step
from slurm_releasable.chaos.world import World

MAX_SECONDS = 3600
"""A longer plan could pass the size limit of a scenario file."""

# The checker's time limits run only once 30 s have passed with no fault, so faults come in storms.
_STORM_SECONDS, _CALM_SECONDS, _FIRST_STORM = 45.0, 45.0, 5.0
_STORMS_PER_FAIL_OVER = 4
_DRAIN_SECONDS = 180
_PENDING_PER_NAME = 3
_PER_SECOND = {
    "low": 0.5,
    "spare": 0.04,
    "mid": 0.3,
    "urgent": 2.2,
    "plain": 0.05,
    "trim": 0.25,
    "operator": 0.4,
    "trouble": 0.12,
    "fault": 0.4,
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
    world: World
    cluster: dict[str, Any]
    entries: list[Entry] = field(default_factory=list)

    def text(self) -> str:
        """The scenario file, with a step on each line."""
        head = {"version": 1, "name": f"chaos with seed {self.seed} for {self.seconds:g} s"}
        head |= {"allow": "refusals"} if self.world.outside_use else {}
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
    def __init__(self, seed: int, seconds: float, sanitizer: str | None) -> None:
        self._dice = random.Random(f"chaos {seed}")
        world = World.draw(self._dice)
        cluster = world.cluster() | ({"sanitizer": sanitizer} if sanitizer else {})
        self.plan = Plan(seed, seconds, world, cluster)
        self._sanitizer = sanitizer
        self._now = 0.0
        self._undoings: list[tuple[float, int, Move]] = []
        self._next_fail_over = _FIRST_STORM + _STORM_SECONDS / 2

    def fill(self) -> None:
        dice = self._dice
        for _ in range(32):
            self._act("low")
        while self._now < self.plan.seconds:
            gap = round(dice.expovariate(sum(_PER_SECOND.values())) - _OTHER_STEP_SECONDS, 2)
            if gap > 0.02:
                self._add([{"sleep": gap}])
            while self._undoings and self._undoings[0][0] <= self._now:
                self._undo_next()
            self._act(dice.choices(list(_PER_SECOND), list(_PER_SECOND.values()))[0])
        self._drain()

    def _act(self, what: str) -> None:
        dice, world = self._dice, self.plan.world
        if what == "trim":
            self._add([moves.helper(f"trim {_PENDING_PER_NAME}")])
        elif what == "operator":
            self._move("commands", *moves.operator(dice))
        elif what == "trouble":
            self._move("troubles", *moves.trouble(dice, world))
        elif what == "fault":
            self._fault()
        elif what == "plain":
            self._add([moves.plain_job(dice, world)], ("jobs", what))
        else:
            self._add([moves.job(dice, world, what)], ("jobs", what))

    def _fault(self) -> None:
        period = _STORM_SECONDS + _CALM_SECONDS
        if (self._now - _FIRST_STORM) % period > _STORM_SECONDS:
            return
        # So that the fault is likely to meet a handover.
        self._act("urgent")
        if self.plan.world.backup and self._now >= self._next_fail_over:
            self._next_fail_over += period * _STORMS_PER_FAIL_OVER
            self._move("faults", *moves.fail_over(self._dice))
        else:
            self._move("faults", *moves.fault(self._dice))

    def _move(self, group: str, kind: str, move: Move) -> None:
        if move.subject and any(move.subject == each.subject for *_, each in self._undoings):
            return
        if kind == "reconfigure" and self._sanitizer == "valgrind":
            return  # The new process would run outside valgrind.
        self._add(move.steps, (group, kind))
        if move.undo:
            heapq.heappush(self._undoings, (self._now + move.lasts, len(self.plan.entries), move))

    def _undo_next(self) -> None:
        self._add(heapq.heappop(self._undoings)[2].undo)

    def _add(self, steps: list[Step], counts_as: tuple[str, str] | None = None) -> None:
        for index, step in enumerate(steps):
            self.plan.entries.append(Entry(step, self._now, None if index else counts_as))
            action = next(iter(step))
            self._now += step.get("sleep", _STEP_SECONDS.get(action, _OTHER_STEP_SECONDS))

    def _drain(self) -> None:
        """No job is cancelled from here on: each must get its tokens and end by itself."""
        while self._undoings:
            self._undo_next()
        self._add([moves.helper(each) for each in ("finish", "resume", "release")])
        empty = {"run": "chaos left", "output": {"equals": ""}}
        self._add([{"expect": {"command": empty}, "within": _DRAIN_SECONDS}])


def make_plan(seed: int, seconds: float, sanitizer: str | None = None) -> Plan:
    planner = _Planner(seed, seconds, sanitizer)
    planner.fill()
    return planner.plan
