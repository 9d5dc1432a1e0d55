"""All that is known of a run: Slurm's view, the processes, the stand-ins' log and the events."""

import collections
import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from slurm_releasable.scenario.controller_log import ControllerLog
from slurm_releasable.scenario.server_record import ServerRecord
from slurm_releasable.scenario.slurm_policy import SlurmPolicy
from slurm_releasable.scenario.snapshot import Job, Snapshot
from slurm_releasable.slurm.events import Event

VICTIM_CAUSES = ("preempted", "reclaimed", "owner", "headroom")
_REFUSED_FILE = ("the last good file stays in force", "nothing is released")
_LOAD_SECONDS = 1.0


@dataclass
class Stretch:
    """A time in which a job's processes on one host were surely able to run."""

    job: int
    start: float
    sample_before: float
    end: float = math.inf

    def covers_start_of(self, other: "Stretch") -> bool:
        """A job seen in one sample only ran at some instant of it, so cover all of that."""
        since = other.start if other.end >= other.start else other.sample_before
        return self is other or (self.start <= since and other.start <= self.end)


@dataclass
class SolverRun:
    """One process of the stand-in solver."""

    restart: int
    work: float = 0.0
    progressed: float = 0.0
    outcome: str | None = None


@dataclass(frozen=True)
class MemorySample:
    """What the kernel counted on one node."""

    resident: dict[int, int]
    """MB, by job."""
    running: set[int]
    """The jobs that were able to run all through the reading."""
    oom_killed: set[int]
    oom_kills: int
    """Since the machine's boot."""


@dataclass
class History:
    """Times are by the cluster's clock."""

    slurm: Snapshot = field(default_factory=Snapshot)
    jobs: dict[int, Job] = field(default_factory=dict)
    """Each job as it was last seen, since Slurm forgets those that have ended."""
    sampled: dict[str, float] = field(default_factory=dict)
    stretches: list[Stretch] = field(default_factory=list)
    first_ran: dict[int, float] = field(default_factory=dict)
    events: list[Event] = field(default_factory=list)
    solvers: dict[int, dict[str, SolverRun]] = field(default_factory=dict)
    server: ServerRecord = field(default_factory=ServerRecord)
    log: ControllerLog = field(default_factory=ControllerLog)
    policy: SlurmPolicy = field(default_factory=SlurmPolicy)
    """It is asked for only while a job is suspended, or may wait for an owner's tokens."""
    victims: set[int] = field(default_factory=set)
    """Every job that was suspended for its tokens."""
    preemptors: dict[int, set[int]] = field(default_factory=dict)
    """Every job that was held, with its latest victims."""
    outputs: dict[int, str] = field(default_factory=dict)
    """Of the victims that have failed."""
    gates: collections.Counter[str] = field(default_factory=collections.Counter)
    memory: dict[str, MemorySample] = field(default_factory=dict)
    """The latest of each node. It is read only for LendMemory."""
    oom_kills_before: dict[str, int] = field(default_factory=dict)
    _processes: dict[str, dict[int, list[int]]] = field(default_factory=dict)
    _open: dict[tuple[str, int], Stretch] = field(default_factory=dict)
    _stops: collections.Counter[tuple[str, int]] = field(default_factory=collections.Counter)
    _pauses: dict[tuple[str, int], list[list[float]]] = field(default_factory=dict)
    """When a job's processes on a host stopped, and when they continued or went."""
    _loads: list[Event] = field(default_factory=list)
    good_loads: list[float] = field(default_factory=list)
    """When the plugin put releasable.conf in force."""
    _refused_at: float = -math.inf

    @property
    def now(self) -> float:
        """The processes of every host are known until then."""
        return min(self.sampled.values(), default=0.0)

    def add_snapshot(self, snapshot: Snapshot) -> None:
        self.slurm = snapshot
        self.jobs |= snapshot.jobs

    def add_samples(self, host: str, time: float, changes: list[dict[str, Any]]) -> None:
        """Take what the agent's `job_processes` gives."""
        for change in changes:
            before = self._processes.get(host, {})
            after = {int(job): counts for job, counts in change["jobs"].items()}
            for job in before.keys() | after.keys():
                running, stopped = after.get(job, (0, 0))
                self._note_pause(host, job, change["time"], bool(stopped and not running))
                if running and (host, job) not in self._open:
                    self._open[host, job] = Stretch(job, change["time"], change["before"])
                    self.stretches.append(self._open[host, job])
                    self.first_ran.setdefault(job, change["time"])
                elif not running and (host, job) in self._open:
                    self._open.pop((host, job)).end = change["before"]
                    self._stops[host, job] += bool(stopped)
            self._processes[host] = after
        self.sampled[host] = time

    def add_memory(self, host: str, answer: dict[str, Any]) -> None:
        """Take what the agent's `job_memory` gives, after a later sample of the processes."""
        jobs = {int(job): counts for job, counts in answer["jobs"].items()}
        stretches = (each for (where, _), each in self._open.items() if where == host)
        self.oom_kills_before.setdefault(host, answer["oom_kills"])
        self.memory[host] = MemorySample(
            {job: resident >> 20 for job, (resident, _) in jobs.items()},
            {each.job for each in stretches if each.start <= answer["began"]},
            {job for job, (_, kills) in jobs.items() if kills},
            answer["oom_kills"],
        )

    def _note_pause(self, host: str, job: int, time: float, is_stopped: bool) -> None:
        pauses = self._pauses.setdefault((host, job), [])
        was_stopped = bool(pauses) and pauses[-1][1] == math.inf
        if is_stopped and not was_stopped:
            pauses.append([time, math.inf])
        elif was_stopped and not is_stopped:
            pauses[-1][1] = time

    def add_events(self, events: Iterable[Event]) -> None:
        for event in events:
            self.events.append(event)
            if event.event == "load":
                self.good_loads.append(event.time)
                # A load has a line for each resource.
                self._loads = [*(e for e in self._loads if abs(event.time - e.time) < 0.1), event]
            elif event.event == "hold" and event.job:
                self.preemptors[event.job] = set(event.fields.get("victims") or ())
            elif event.event == "drain" and event.job and event.cause in VICTIM_CAUSES:
                self.victims.add(event.job)
            elif event.event == "warning" and event.fields["message"].endswith(_REFUSED_FILE):
                self._refused_at = event.time
            if event.event in ("load", "warning"):
                self._drop_refused_load()

    def _drop_refused_load(self) -> None:
        """Its warning can come before or after its lines."""
        self.good_loads = [t for t in self.good_loads if abs(t - self._refused_at) > _LOAD_SECONDS]

    def lends(self, resource: str) -> bool:
        """False if the configuration that was last loaded has handovers of it turned off."""
        names = (resource.lower(), resource.lower().partition(":")[0])
        enforced = (each for each in self._loads if each.fields.get("mode") == "Enforce")
        return not self._loads or any((each.resource or "").lower() in names for each in enforced)

    def add_stand_in_line(self, line: dict[str, Any]) -> None:
        event = line["event"]
        if "run" in line:
            runs = self.solvers.setdefault(line["job"], {})
            run = runs.setdefault(line["run"], SolverRun(line.get("restart", 0)))
            run.work = line["work"]
            if event == "progress":
                run.progressed = line["time"]
            elif event in ("finish", "death"):
                run.outcome = event
        elif event == "gate":
            self.gates[line["name"]] += 1
        else:
            self.server.add(line)

    def processes(self, job: int) -> tuple[int, int]:
        """How many can run, and how many are stopped."""
        counts = [jobs[job] for jobs in self._processes.values() if job in jobs]
        return sum(each[0] for each in counts), sum(each[1] for each in counts)

    def processes_by_host(self) -> list[tuple[str, int, int, int]]:
        """Host, job, running, stopped."""
        return [
            (host, job, running, stopped)
            for host, jobs in self._processes.items()
            for job, (running, stopped) in jobs.items()
        ]

    def stops(self, job: int) -> int:
        return max((self._stops[host, job] for host in self._processes), default=0)

    def stopped_seconds(self, job: Job) -> float:
        """In its latest run, on the host where it was stopped the least."""
        by_host = (pauses for (_, number), pauses in self._pauses.items() if number == job.id)
        sums = (
            sum(min(end, self.now) - start for start, end in pauses if start >= job.started)
            for pauses in by_host
        )
        return min(sums, default=0.0)

    def checked_out(self, feature: str, job: int | None = None) -> int:
        by_job = self.server.by_job(feature)
        return by_job.total() if job is None else by_job[job]

    def current_solvers(self, job: Job) -> list[SolverRun]:
        """Those started since the job was last requeued."""
        return [run for run in self.solvers.get(job.id, {}).values() if run.restart >= job.restarts]

    def work(self, job: Job) -> float:
        """Seconds of progress since the job was last requeued; of several solvers, the least."""
        return min((run.work for run in self.current_solvers(job)), default=0.0)

    def lost_work(self, job: Job) -> float:
        """Seconds of progress by solvers that were killed or died."""
        lost: dict[int, float] = {}
        for run in self.solvers.get(job.id, {}).values():
            over = run.restart < job.restarts or job.ended or run.outcome
            if over and run.outcome != "finish":
                lost[run.restart] = max(lost.get(run.restart, 0.0), run.work)
        return sum(lost.values())
