"""One run of a workload, as every report sees it. Times are seconds from the first submit."""

from dataclasses import dataclass, field
from typing import Literal

# "lost" is running time that a requeue threw away.
Activity = Literal["pending", "held", "running", "suspended", "lost"]


@dataclass(frozen=True, slots=True)
class Span:
    activity: Activity
    start: float
    end: float


@dataclass(slots=True)
class JobHistory:
    id: str
    submit: float
    name: str = ""
    user: str = ""
    partition: str = ""
    qos: str = ""
    rank: int = 0
    urgent: bool = False
    cpus: int = 0
    time_limit: int | None = None
    tokens: dict[str, int] = field(default_factory=dict)
    spans: list[Span] = field(default_factory=list)
    state: str = "PENDING"
    end: float | None = None
    account: str = ""

    @property
    def start(self) -> float | None:
        """When the job first ran."""
        ran = (span.start for span in self.spans if span.activity in ("running", "lost"))
        return next(ran, None)

    def seconds(self, *activities: Activity) -> float:
        return sum(span.end - span.start for span in self.spans if span.activity in activities)

    def enter(self, activity: Activity, start: float, end: float) -> None:
        """Append a span, joined to the last one if it only continues it."""
        if self.spans and self.spans[-1].activity == activity:
            start = self.spans.pop().start
        self.spans.append(Span(activity, start, max(start, end)))

    def lose_work(self) -> None:
        """The job was requeued: all that it has computed so far is gone."""
        self.spans = [
            Span("lost", span.start, span.end) if span.activity == "running" else span
            for span in self.spans
        ]


@dataclass(frozen=True, slots=True)
class Preemption:
    time: float
    victim: str
    preemptor: str | None
    action: Literal["suspend", "requeue"]
    cause: str


@dataclass(frozen=True, slots=True)
class Spread:
    """The size of a timing error, in trace seconds."""

    mean: float
    worst: float
    samples: int


@dataclass(slots=True)
class Fidelity:
    """How far a replay fell behind its trace."""

    speed: float
    errors: dict[str, Spread]
    load: float
    cores: int
    warning: str | None = None


@dataclass(slots=True)
class Run:
    label: str
    jobs: list[JobHistory] = field(default_factory=list)
    pools: dict[str, int] = field(default_factory=dict)
    preemptions: list[Preemption] = field(default_factory=list)
    origin: float | None = None
    fidelity: Fidelity | None = None
    violations: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    interrupted: bool = False

    @property
    def length(self) -> float:
        return max((job.spans[-1].end for job in self.jobs if job.spans), default=0.0)
