"""What every trace format is read into."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

_MOST_REASONS = 20


@dataclass(slots=True)
class TraceJob:
    """One job record. None means that the file does not say."""

    id: str
    submit: float | None
    start: float | None
    run_seconds: float | None
    cpus: int | None
    never_started: bool
    state: str
    name: str
    user: str
    partition: str
    qos: str
    time_limit: int | None
    tokens: Mapping[str, int]
    memory_mb: int | None = None
    nodes: int | None = None
    account: str = ""
    # When the job could first have started: after its hold, begin time or dependencies.
    eligible: float | None = None
    # sacct's CPUTimeRAW, which may be all that a file says of the job's size.
    cpu_seconds: float | None = None
    rank: int | None = None
    # From an event log: each time at which its processes began, continued or were done.
    marks: tuple[tuple[float, str], ...] = ()

    @property
    def ready(self) -> float | None:
        """When the job began to wait for resources: between its submit and its start."""
        if self.eligible is None or self.submit is None:
            return self.submit
        return max(self.submit, min(self.eligible, self.start or self.eligible))


@dataclass(slots=True)
class Skipped:
    count: int
    first_line: int | None
    example: str


@dataclass
class Trace:
    """What a file says beside its jobs. It is complete once they have all been read."""

    path: Path
    format: str = ""
    # Whether times count from the epoch, were written as dates, or count from the trace's start.
    clock: Literal["epoch", "dates", "relative"] = "epoch"
    layout: dict[str, object] = field(default_factory=dict)
    steps: int = 0
    duplicates: int = 0
    skipped: dict[str, Skipped] = field(default_factory=dict)
    missing: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    machine_cpus: int | None = None
    pools: dict[str, int] = field(default_factory=dict)
    credit: str | None = None
    # Where the clock is relative: the trace's start in seconds since the epoch, if it says.
    began: float | None = None
    # The first error that sacct wrote into the export.
    export_error: str | None = None
    # A pattern for the start of a line that is surely a job's, if the format has one.
    job_line: str | None = None

    def date_of(self, seconds: float) -> float | None:
        """One of the trace's times in seconds since the epoch, or None if it has no dates."""
        if self.clock != "relative":
            return seconds
        return None if self.began is None else self.began + seconds

    @property
    def zone(self) -> str:
        """What to print after a date. Those that were written without a zone stay as they were."""
        return "" if self.clock == "dates" else "UTC"

    def skip(self, reason: str, line: int | None, example: str = "") -> None:
        if reason not in self.skipped and len(self.skipped) >= _MOST_REASONS:
            reason = "other faults"
        self.skipped.setdefault(reason, Skipped(0, line, example[:80])).count += 1

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def skip_notes(self) -> list[str]:
        notes = []
        for reason, skipped in self.skipped.items():
            place = f"line {skipped.first_line}" if skipped.first_line else ""
            first = ", ".join(filter(None, (place, skipped.example and repr(skipped.example))))
            notes.append(f"{skipped.count} skipped: {reason}" + (first and f" (first: {first})"))
        return notes
