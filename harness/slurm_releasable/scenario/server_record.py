"""What is so at the stand-in license server: its own history, and the conditions that it obeys."""

import collections
from dataclasses import dataclass, field
from typing import Any

Line = dict[str, Any]


@dataclass
class ServerRecord:
    """A desktop's lines have the job 0."""

    conditions: dict[str, Any] = field(default_factory=dict)
    checkouts: dict[int, Line] = field(default_factory=dict)
    """By handle."""
    queue: dict[str | int, Line] = field(default_factory=dict)
    """By desktop or job."""
    refusals: list[Line] = field(default_factory=list)
    """Of jobs."""
    desktop_refusals: int = 0
    queries: list[float] = field(default_factory=list)
    """When it answered `lmstat`."""

    def add(self, line: Line) -> None:
        event, asker = line["event"], line.get("desktop") or line.get("job", 0)
        if event == "checkout":
            self.checkouts[line["handle"]] = line
            self.queue.pop(asker, None)
        elif event == "checkin":
            self.checkouts.pop(line["handle"], None)
        elif event == "queue":
            self.queue[asker] = line
        elif event == "status":
            self.queries.append(line["time"])
        elif event == "server-restart":
            self.queue.clear()
        elif event == "refusal" and "desktop" in line:
            self.desktop_refusals += 1
        elif event == "refusal":
            self.refusals.append(line)

    def by_job(self, feature: str) -> collections.Counter[int]:
        counts: collections.Counter[int] = collections.Counter()
        for each in self.checkouts.values():
            if each["feature"] == feature and "desktop" not in each:
                counts[each["job"]] += each["count"]
        return counts

    def on_desktops(self, feature: str) -> int:
        own = (each for each in self.checkouts.values() if "desktop" in each)
        return sum(each["count"] for each in own if each["feature"] == feature)

    def outside(self, feature: str) -> int:
        """All that no job has and none can get."""
        return (
            self.on_desktops(feature)
            + self._set("outside", feature)
            + self._set("reserved", feature)
        )

    def queued(self, feature: str) -> int:
        own = (each for each in self.queue.values() if each["feature"] == feature)
        return self._set("queued", feature) + sum(int(each["count"]) for each in own)

    def _set(self, kind: str, feature: str) -> int:
        return int(self.conditions.get(kind, {}).get(feature, 0))

    @property
    def is_well(self) -> bool:
        return self.conditions.get("state", "up") == "up" and not self.is_slow

    @property
    def is_slow(self) -> bool:
        return self.conditions.get("state") in ("hung", "flood") or bool(
            self.conditions.get("delay")
        )

    @property
    def is_stale(self) -> bool:
        return self.conditions.get("state") == "stale"
