"""Hold a history to the promises, whatever the scenario itself expects."""

import collections
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from slurm_releasable.errors import CheckFailedError
from slurm_releasable.scenario.history import History, Stretch
from slurm_releasable.scenario.holdings import Holdings
from slurm_releasable.scenario.losses import Losses
from slurm_releasable.scenario.memory import Memory
from slurm_releasable.scenario.ping_pong import PingPong
from slurm_releasable.scenario.rules import Rules
from slurm_releasable.scenario.snapshot import ALLOCATED, Job, Pool
from slurm_releasable.scenario.supply import Supply
from slurm_releasable.scenario.suspicion import AGREE_SECONDS, Suspicion
from slurm_releasable.scenario.waits import Waits

_COUNT_SECONDS = 10.0
_SHRINK_SECONDS = 5.0
_SLURMD_RESTART_SECONDS = 10.0
_LEAST_SNAPSHOTS = 5
_TITLES = {
    "over-granted": "never over-granted",
    "stranded": "never stranded",
    "moved": "only what is configured moves",
    "controller": "the controller is safe",
    "lost": "no job is lost to a handover",
}


class BrokenPromiseError(CheckFailedError):
    def __init__(self, promise: str, evidence: str) -> None:
        super().__init__(f'the promise "{_TITLES[promise]}" is broken: {evidence}')
        self.promise = promise


@dataclass
class _Watch:
    since: float
    snapshots: set[float] = field(default_factory=set)


class Checker:
    """Call `check` whenever the history has grown."""

    def __init__(
        self, history: History, rules: Rules, allow_refusals: bool = False, slowness: int = 1
    ) -> None:
        self._slowness = slowness
        self._history = history
        self._rules = rules
        self._allow_refusals = allow_refusals
        self._holdings = Holdings(history, rules)
        self._supply = Supply(history, rules)
        self._waits = Waits(history, rules, self._supply)
        self._memory = Memory(history, rules)
        self._ping_pong = PingPong(history)
        self._losses = Losses(history, rules, self._supply.server)
        self._watched: dict[tuple[object, ...], _Watch] = {}
        self._fault_ended = 0.0
        self._nodes_back = 0.0
        self._checked_until = 0.0
        self._totals: dict[Pool, dict[int, float]] = collections.defaultdict(dict)
        self._used: dict[Pool, int] = {}
        self.doubts: list[Suspicion] = []
        """What must clear before a run may be called good."""

    def note_reconfigure(self) -> None:
        """Each slurmd restarts, and answers nobody while it waits for its threads to end."""
        self._nodes_back = self._history.now + _SLURMD_RESTART_SECONDS

    def note_fault(self) -> None:
        """A step breaks or mends something, perhaps too briefly for `check` to be told."""
        self._losses.note_fault()

    def check(self, fault: bool = False) -> None:
        """Raises BrokenPromiseError. No time limit runs during a `fault`."""
        self._check_invariants()
        self._check_counts()
        self._check_overlaps()
        self._check_refusals()
        if evidence := self._memory.overdraft():
            raise BrokenPromiseError("over-granted", evidence)
        if evidence := self._memory.oom_kill():
            raise BrokenPromiseError("lost", evidence)
        if evidence := self._ping_pong.evidence():
            raise BrokenPromiseError("stranded", evidence)
        self._supply.update()
        self._waits.update()
        now = self._history.now
        if fault:
            self._fault_ended = now
            self.note_fault()
        found = [*self._miscounts(), *self._waits.suspended(), *self._disagreements()]
        found += [*self._waits.pending(), *self._losses.suspicions()]
        self.doubts = list(found)
        found += [*self._waits.held(), self._silence()]
        self._watched = {each.key: self._watched.get(each.key, _Watch(now)) for each in found}
        for each in found:
            watch = self._watched[each.key]
            watch.snapshots.add(self._history.slurm.time)
            # One snapshot can be torn, and on a busy machine it can stay the latest for long.
            if len(watch.snapshots) < _LEAST_SNAPSHOTS and each.promise != "controller":
                continue
            lasted = now - max(watch.since, self._nodes_back if each.promise == "stranded" else 0)
            limit = each.limit * self._slowness
            if lasted > limit and now - self._fault_ended > max(limit, AGREE_SECONDS):
                since = "" if each.promise == "lost" else f"for {lasted:.0f} s, "
                raise BrokenPromiseError(each.promise, since + each.evidence)

    def _check_invariants(self) -> None:
        if lines := self._history.log.broken_invariants:
            raise BrokenPromiseError("controller", f"slurmctld logged: {lines[0]}")

    def _check_counts(self) -> None:
        slurm = self._history.slurm
        for pool, count in slurm.counts.items():
            self._totals[pool][count.total] = slurm.time
            # A count may stay above a pool that an operator shrank, but may not grow there.
            if count.used > max(self._pool_at(pool, slurm.time), self._used.get(pool, 0)):
                evidence = f"Slurm counts {count.used} of {count.total} {pool} as used"
                raise BrokenPromiseError("over-granted", evidence)
            self._used[pool] = count.used

    def _pool_at(self, pool: Pool, time: float) -> int:
        """A job that was granted tokens just before the pool shrank may still start."""
        sizes = self._totals[pool].items()
        return max((size for size, seen in sizes if seen > time - _SHRINK_SECONDS), default=0)

    def _check_overlaps(self) -> None:
        """Tokens in use rise only when a job's processes start or continue, so test there."""
        history = self._history
        until = min(history.now, history.slurm.time)
        for began in history.stretches:
            if not self._checked_until < began.start <= until or began.job not in history.jobs:
                continue
            together = [each for each in history.stretches if each.covers_start_of(began)]
            at_most = self._holdings.sum(self._jobs_of(together))
            for pool in self._holdings.of(history.jobs[began.job]):
                size = self._pool_at(pool, began.start)
                # Looking for forgotten jobs reads the whole event log.
                if at_most[pool] <= size:
                    continue
                jobs = self._jobs_of(each for each in together if not self._is_forgotten(each))
                jobs = [job for job in jobs if not self._is_outside_use(job, pool)]
                if (used := self._holdings.sum(jobs))[pool] > size:
                    shares = ((job, self._holdings.of(job).get(pool)) for job in jobs)
                    holders = ", ".join(f"{job} with {count}" for job, count in shares if count)
                    evidence = f"{used[pool]} of {size} {pool} could run at once: {holders}"
                    raise BrokenPromiseError("over-granted", evidence)
        self._checked_until = max(self._checked_until, until)
        history.stretches[:] = [
            each for each in history.stretches if max(each.start, each.end) >= until
        ]

    def _jobs_of(self, stretches: Iterable[Stretch]) -> list[Job]:
        known = self._history.jobs
        return [known[each] for each in sorted({each.job for each in stretches}) if each in known]

    def _is_outside_use(self, job: Job, pool: Pool) -> bool:
        """A job that ended on a silent node has only its checkouts, which the server guards."""
        slurm = self._history.slurm
        has_server = bool(self._rules.server_feature(pool.resource))
        # A late reply can put the node back in service, though it stays silent.
        lost_node = job.state == "NODE_FAIL" or not all(map(slurm.is_healthy, slurm.nodes))
        return has_server and job.ended and lost_node

    def _is_forgotten(self, stretch: Stretch) -> bool:
        """Whether a crash lost its job, and Slurm gave the id to another."""
        job = self._history.jobs.get(stretch.job)
        if not job or job.restarts:
            return False
        submits = [
            event.fields.get("submit")
            for event in self._history.events
            if (event.event, event.job) == ("start", job.id) and event.time <= stretch.start
        ]
        return bool(submits) and str(submits[-1]) != job.fields.get("SubmitTime")

    def _check_refusals(self) -> None:
        if self._history.server.refusals and not self._allow_refusals:
            first = self._history.server.refusals[0]
            job = self._history.jobs.get(first["job"], f"job {first['job']}")
            wanted = f"{first['count']} {first['feature']} with {first['free']} free"
            raise BrokenPromiseError("over-granted", f"the license server refused {job} {wanted}")

    def _miscounts(self) -> Iterator[Suspicion]:
        slurm = self._history.slurm
        running = self._holdings.sum(slurm.in_state("RUNNING"))
        suspended = self._holdings.sum(slurm.in_state("SUSPENDED"))
        lent = self._holdings.sum(job for job in slurm.in_state("SUSPENDED") if job.lends_memory)
        allocated = self._holdings.sum(slurm.in_state(*ALLOCATED))
        # An untyped request on a node with several types cannot be put down to one pool.
        jobs = slurm.in_state(*ALLOCATED)
        unclear = {pool.node for job in jobs for pool in job.tokens if pool not in slurm.counts}
        for pool, count in slurm.counts.items():
            if not slurm.is_healthy(pool.node) or (pool.node and pool.node in unclear):
                continue
            if pool.resource == "mem" and not self._rules.counts_memory:
                continue
            kept = suspended[pool] if self._rules.settings(pool.resource) is None else 0
            if pool.resource == "mem":
                kept = min(kept - lent[pool], max(0, count.total - count.withheld - running[pool]))
            counted = f"Slurm counts {count.used} {pool} as used"
            if count.used < running[pool]:
                promise, evidence = "over-granted", f"running jobs have {running[pool]}"
            elif count.used < running[pool] + kept:
                promise, evidence = "moved", f"suspended jobs must keep {kept} more"
            elif count.used > allocated[pool]:
                promise, evidence = "over-granted", f"all jobs together have {allocated[pool]}"
            else:
                continue
            yield Suspicion((promise, pool), promise, _COUNT_SECONDS, f"{counted}, but {evidence}")

    def _disagreements(self) -> Iterator[Suspicion]:
        history = self._history
        for host, number, running, stopped in history.processes_by_host():
            job = history.slurm.jobs.get(number)
            state = job.state if job else "unknown"
            if state in ("RUNNING", "COMPLETING", "CONFIGURING"):
                wrong = f"{stopped} stopped" if stopped and state == "RUNNING" else ""
            elif state in ("SUSPENDED", "STOPPED"):
                wrong = f"{running} running" if running else ""
            else:
                wrong = str(running + stopped)
            if wrong:
                limit = AGREE_SECONDS + (self._rules.hook_time(job) if job and running else 0)
                who = job or f"job {number}"
                evidence = f"{who} has been {state} to Slurm, with {wrong} processes on {host}"
                yield Suspicion(("differs", number, host, state), "stranded", limit, evidence)

    def _silence(self) -> Suspicion:
        key = ("silent", self._history.slurm.time)
        return Suspicion(key, "controller", AGREE_SECONDS, "slurmctld has not answered")
