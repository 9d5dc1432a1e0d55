"""Hold a history to the promises, whatever the scenario itself expects."""

import collections
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from slurm_releasable.errors import CheckFailedError
from slurm_releasable.scenario.history import History, Stretch
from slurm_releasable.scenario.rules import Rules
from slurm_releasable.scenario.snapshot import ALLOCATED, Job, Pool

RESUME_SECONDS = 10.0
AGREE_SECONDS = 30.0
_COUNT_SECONDS = 10.0
_SHRINK_SECONDS = 5.0
_SLURMD_RESTART_SECONDS = 10.0
_LEAST_SNAPSHOTS = 5
_RELEASED = ("RELEASED", "WAITING")
_TITLES = {
    "over-granted": "never over-granted",
    "stranded": "never stranded",
    "moved": "only what is configured moves",
    "controller": "the controller is safe",
}


class BrokenPromiseError(CheckFailedError):
    def __init__(self, promise: str, evidence: str) -> None:
        super().__init__(f'the promise "{_TITLES[promise]}" is broken: {evidence}')
        self.promise = promise


@dataclass(frozen=True)
class Suspicion:
    """A state that breaks a promise if it lasts longer than `limit` seconds."""

    key: tuple[object, ...]
    promise: str
    limit: float
    evidence: str


@dataclass
class _Watch:
    since: float
    snapshots: set[float] = field(default_factory=set)


class Checker:
    """Call `check` whenever the history has grown."""

    def __init__(self, history: History, rules: Rules, allow_refusals: bool = False) -> None:
        self._history = history
        self._rules = rules
        self._allow_refusals = allow_refusals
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

    def check(self, fault: bool = False) -> None:
        """Raises BrokenPromiseError. No time limit runs during a `fault`."""
        self._check_invariants()
        self._check_counts()
        self._check_overlaps()
        self._check_refusals()
        now = self._history.now
        if fault:
            self._fault_ended = now
        found = [*self._miscounts(), *self._stranded(), *self._disagreements()]
        self.doubts = list(found)
        found += [*self._held(), self._silence()]
        self._watched = {each.key: self._watched.get(each.key, _Watch(now)) for each in found}
        for each in found:
            watch = self._watched[each.key]
            watch.snapshots.add(self._history.slurm.time)
            # One snapshot can be torn, and on a busy machine it can stay the latest for long.
            if len(watch.snapshots) < _LEAST_SNAPSHOTS and each.promise != "controller":
                continue
            lasted = now - max(watch.since, self._nodes_back if each.promise == "stranded" else 0)
            if lasted > each.limit and now - self._fault_ended > max(each.limit, AGREE_SECONDS):
                raise BrokenPromiseError(each.promise, f"for {lasted:.0f} s, {each.evidence}")

    def _tokens(self, job: Job) -> dict[Pool, int]:
        """By the pools that Slurm has: an untyped request draws on a typed pool."""
        counts, tokens = self._history.slurm.counts, {}
        for pool, count in job.tokens.items():
            if pool not in counts:
                prefix = f"{pool.resource}:"
                typed = [p for p in counts if p.node == pool.node and p.resource.startswith(prefix)]
                pool = typed[0] if len(typed) == 1 else pool
            if pool in counts and count and (pool.resource != "mem" or self._rules.counts_memory):
                tokens[pool] = count
        return tokens

    def _sum(self, jobs: Iterable[Job]) -> collections.Counter[Pool]:
        total: collections.Counter[Pool] = collections.Counter()
        for job in jobs:
            total.update(self._tokens(job))
        return total

    def _in_state(self, *states: str) -> list[Job]:
        return [job for job in self._history.slurm.jobs.values() if job.state in states]

    def _check_invariants(self) -> None:
        if lines := self._history.broken_invariants:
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
            at_most = self._sum(self._jobs_of(together))
            for pool in self._tokens(history.jobs[began.job]):
                size = self._pool_at(pool, began.start)
                # Looking for forgotten jobs reads the whole event log.
                if at_most[pool] <= size:
                    continue
                jobs = self._jobs_of(each for each in together if not self._is_forgotten(each))
                if (used := self._sum(jobs))[pool] > size:
                    shares = ((job, self._tokens(job).get(pool)) for job in jobs)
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
        if self._history.refusals and not self._allow_refusals:
            first = self._history.refusals[0]
            job = self._history.jobs.get(first["job"], f"job {first['job']}")
            wanted = f"{first['count']} {first['feature']} with {first['free']} free"
            raise BrokenPromiseError("over-granted", f"the license server refused {job} {wanted}")

    def _miscounts(self) -> Iterator[Suspicion]:
        slurm = self._history.slurm
        running = self._sum(self._in_state("RUNNING"))
        suspended = self._sum(self._in_state("SUSPENDED"))
        allocated = self._sum(self._in_state(*ALLOCATED))
        # An untyped request on a node with several types cannot be put down to one pool.
        jobs = self._in_state(*ALLOCATED)
        unclear = {pool.node for job in jobs for pool in job.tokens if pool not in slurm.counts}
        for pool, count in slurm.counts.items():
            if not slurm.is_healthy(pool.node) or (pool.node and pool.node in unclear):
                continue
            if pool.resource == "mem" and not self._rules.counts_memory:
                continue
            kept = suspended[pool] if self._rules.settings(pool.resource) is None else 0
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

    def _stranded(self) -> Iterator[Suspicion]:
        slurm = self._history.slurm
        busy = self._in_state("RUNNING", "CONFIGURING", "COMPLETING")
        suspended = self._in_state("SUSPENDED")
        charged = self._sum([*busy, *(job for job in suspended if job.phase not in _RELEASED)])
        busy_cores = {core for job in busy for core in job.cores}

        def lacks_tokens(job: Job) -> bool:
            return job.phase in _RELEASED and any(
                count > slurm.counts[pool].total - slurm.counts[pool].withheld - charged[pool]
                for pool, count in self._tokens(job).items()
                if self._rules.settings(pool.resource) is not None
            )

        def is_postponed(job: Job) -> bool:
            if job.record and job.record.waits_for_nodes:
                return not all(map(slurm.is_healthy, job.record.nodes))
            cause = job.record.cause if job.record else None
            hook = {"hook": "preresume", "server": "countprogram"}.get(cause or "")
            return bool(hook and self._rules.has(job, hook))

        # An operator's suspend sets the priority to 0.
        ready = [
            job
            for job in suspended
            if job.fields.get("Priority") != "0"
            and busy_cores.isdisjoint(job.cores)
            and all(map(slurm.is_healthy, job.nodes))
        ]
        waiting = [job for job in ready if lacks_tokens(job) or is_postponed(job)]
        waiting += [job for job in ready if job.phase in ("DRAINING", "REACQUIRING")]
        # A job keeps its claim while jobs that it would displace are on its cores.
        waiting += [job for job in suspended if job.phase == "WAITING" and lacks_tokens(job)]
        for job in ready:
            if lacks_tokens(job) or is_postponed(job):
                continue
            if any(self._may_come_first(other, job) for other in waiting if other is not job):
                continue
            in_hooks = job.phase in ("DRAINING", "REACQUIRING")
            limit = RESUME_SECONDS + (self._rules.hook_time(job) if in_hooks else 0)
            if job.phase == "DRAINING":
                # A step that starts as its srun is stopped takes MessageTimeout to stop.
                limit += AGREE_SECONDS
            evidence = f"{job} has stayed suspended though its tokens, cores and nodes are free"
            yield Suspicion(("suspended", job.id, in_hooks), "stranded", limit, evidence)

    def _may_come_first(self, other: Job, job: Job) -> bool:
        """Whether `other` has a claim on what `job` needs. Of two in hooks, neither waits."""
        if job.phase in ("DRAINING", "REACQUIRING"):
            return False
        shared = self._tokens(other).keys() & self._tokens(job).keys()
        return any(pool.resource != "mem" for pool in shared) or bool(other.cores & job.cores)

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

    def _held(self) -> Iterator[Suspicion]:
        for job in self._in_state("CONFIGURING"):
            limit = self._rules.timeout(job) + RESUME_SECONDS
            key = ("held", job.id, job.restarts)
            yield Suspicion(key, "stranded", limit, f"{job} has been held, past ReleaseTimeout")

    def _silence(self) -> Suspicion:
        key = ("silent", self._history.slurm.time)
        return Suspicion(key, "controller", AGREE_SECONDS, "slurmctld has not answered")
