"""One run of a workload, as every report sees it. Times are seconds from the first submit."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

# "lost" is running time that a requeue threw away.
Activity = Literal["pending", "held", "running", "suspended", "lost"]


@dataclass(frozen=True, slots=True)
class Span:
    activity: Activity
    start: float
    end: float


class Charge(NamedTuple):
    """A job's tokens from `time` on. `checked_out` is None until the license server has said."""

    time: float
    resource: str
    tokens: int
    requested: int
    checked_out: int | None

    @property
    def idle(self) -> int:
        return 0 if self.checked_out is None else max(0, self.requested - self.checked_out)

    @property
    def unrequested(self) -> int:
        return max(0, (self.checked_out or 0) - self.requested)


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
    # By resource, the owner that the job's use counts for.
    owners: Mapping[str, str] | None = None
    # Only where a license server was asked. `tokens` then has the greatest charge.
    charges: list[Charge] | None = None

    @property
    def start(self) -> float | None:
        """When the job first ran."""
        ran = (span.start for span in self.spans if span.activity in ("running", "lost"))
        return next(ran, None)

    def seconds(self, *activities: Activity) -> float:
        return sum(span.end - span.start for span in self.spans if span.activity in activities)

    def holdings(self, resource: str, *activities: Activity) -> Iterator[tuple[float, Charge]]:
        """The end and the charge of each stretch of those activities with one charge."""
        charges = [c for c in self.charges if c.resource == resource] if self.charges else []
        requested = charges[0].requested if charges else self.tokens.get(resource, 0)
        tokens, checked_out = requested, None
        upcoming = iter(charges)
        change = next(upcoming, None)
        for span in self.spans:
            time = span.start
            while span.activity in activities and time < span.end:
                while change and change.time <= time:
                    tokens, requested, checked_out = change[2:]
                    change = next(upcoming, None)
                end = change.time if change and change.time < span.end else span.end
                yield end, Charge(time, resource, tokens, requested, checked_out)
                time = end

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


class ServerAnswer(NamedTuple):
    """`outside` is the use by no job. While the server fails, its last figure stands."""

    time: float
    resource: str
    outside: int
    failed: bool


class ShareChange(NamedTuple):
    """An owner's share of `pool` from `time` on; None once it owns nothing."""

    time: float
    resource: str
    account: str
    parent: str | None
    share: int | None
    pool: int


class Observation(NamedTuple):
    """Under Mode=Observe, the job would have taken tokens from the victims."""

    time: float
    job: str
    account: str
    victims: tuple[str, ...]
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
    # Those of an event log are on disk, and each pass over them takes time.
    jobs: Collection[JobHistory] = field(default_factory=list)
    pools: dict[str, int] = field(default_factory=dict)
    preemptions: list[Preemption] = field(default_factory=list)
    # Time 0 in seconds since the epoch, if there are dates.
    origin: float | None = None
    fidelity: Fidelity | None = None
    violations: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    interrupted: bool = False
    # Empty for dates that were written without a zone.
    zone: str = "UTC"
    answers: list[ServerAnswer] = field(default_factory=list)
    shares: list[ShareChange] = field(default_factory=list)
    # None unless the plugin ran with Mode=Observe.
    observations: list[Observation] | None = None
    # An event log can go on after its last job.
    log_end: float = 0
