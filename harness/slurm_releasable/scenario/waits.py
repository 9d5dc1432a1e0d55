"""Find a job that waits with no cause, or with a cause that is not so."""

from collections.abc import Iterator

from slurm_releasable.scenario.borrowers import Borrowers
from slurm_releasable.scenario.history import History
from slurm_releasable.scenario.holdings import Holdings
from slurm_releasable.scenario.memory import Memory
from slurm_releasable.scenario.owner_waits import OwnerWaits
from slurm_releasable.scenario.ownership import Ownership
from slurm_releasable.scenario.rules import Rules
from slurm_releasable.scenario.snapshot import Job
from slurm_releasable.scenario.supply import Supply
from slurm_releasable.scenario.suspicion import AGREE_SECONDS, RESUME_SECONDS, Suspicion

_IN_HOOKS = ("DRAINING", "REACQUIRING")


class Waits:
    def __init__(self, history: History, rules: Rules, supply: Supply) -> None:
        self._history = history
        self._rules = rules
        self._holdings = Holdings(history, rules)
        self._supply = supply
        self._memory = Memory(history, rules)
        self._ownership = Ownership(history, rules, supply)
        self._borrowers = Borrowers(history, rules, supply, self._ownership)
        self._owner_waits = OwnerWaits(history, rules, supply, self._ownership)

    def update(self) -> None:
        """Call it for each snapshot."""
        self._ownership.update()
        self._borrowers.update()

    def pending(self) -> Iterator[Suspicion]:
        return self._owner_waits.pending()

    def suspended(self) -> Iterator[Suspicion]:
        slurm = self._history.slurm
        busy = slurm.in_state("RUNNING", "CONFIGURING", "COMPLETING")
        suspended = slurm.in_state("SUSPENDED")
        charged = self._supply.used_by([*busy, *(job for job in suspended if not job.is_released)])
        busy_cores = {core for job in busy for core in job.cores}

        def lacks_tokens(job: Job) -> bool:
            return job.is_released and not self._supply.fits(job, charged)

        ready = [
            job
            for job in suspended
            if not job.is_held_by_operator
            and busy_cores.isdisjoint(job.cores)
            and all(map(slurm.is_healthy, job.nodes))
        ]
        short = [job for job in ready if lacks_tokens(job) or self._is_limited(job)]
        postponed = [job for job in ready if self._is_postponed(job)]
        waiting = short + postponed + [job for job in ready if job.phase in _IN_HOOKS]
        # A job keeps its claim while jobs that it would displace are on its cores.
        waiting += [job for job in suspended if job.phase == "WAITING" and lacks_tokens(job)]
        for job in ready:
            if job in postponed:
                continue
            if job in short:
                if not any(other.cores & job.cores for other in suspended if other is not job):
                    yield from self._borrowers.suspicions(job)
                    yield from self._owner_waits.suspicions(job)
            elif not any(self._may_come_first(other, job) for other in waiting if other is not job):
                yield self._could_resume(job)
        for job in suspended:
            if job.cause == "backoff" and any(self._history.processes(job.id)):
                evidence = f"{job} has waited as a job that was never launched, but has processes"
                yield Suspicion(("launched", job.id), "stranded", RESUME_SECONDS, evidence)

    def held(self) -> Iterator[Suspicion]:
        slurm = self._history.slurm
        for job in slurm.in_state("CONFIGURING"):
            if any(map(slurm.is_booting, job.nodes)):
                continue
            if job.cause == "boot":
                # Slurm itself looks for booted nodes only every 30 s.
                evidence = f"{job} has been held for a boot, though its nodes are up"
                limit = AGREE_SECONDS + RESUME_SECONDS
                yield Suspicion(("boot", job.id, job.restarts), "stranded", limit, evidence)
            else:
                evidence = f"{job} has been held, past ReleaseTimeout"
                limit = self._rules.timeout(job) + RESUME_SECONDS
                attempt = job.restarts, job.record.rollbacks if job.record else 0
                key = ("held", job.id, attempt, self._memory.left_to_move(job))
                yield Suspicion(key, "stranded", limit, evidence)

    def _could_resume(self, job: Job) -> Suspicion:
        in_hooks = job.phase in _IN_HOOKS
        limit = RESUME_SECONDS + (self._rules.hook_time(job) if in_hooks else 0)
        awaits_server = job.phase == "DRAINING" and self._supply.server.may_show_checkouts(job)
        if awaits_server:
            limit = max(limit, RESUME_SECONDS + self._rules.timeout(job))
        if job.phase == "DRAINING":
            # A step that starts as its srun is stopped takes MessageTimeout to stop.
            limit += AGREE_SECONDS
        evidence = f"{job} has stayed suspended though its tokens, cores and nodes are free"
        if job.cause == "limit":
            evidence += ", and it would exceed no limit"
        elif job.cause == "memory":
            evidence += ", and it would fit in memory"
        key = ("suspended", job.id, in_hooks, awaits_server)
        return Suspicion(key, "stranded", limit, evidence)

    def _is_limited(self, job: Job) -> bool:
        # The record goes on naming the preemptor, or the lender, while that job runs.
        named = job.cause == "limit" or job.phase == "RELEASED"
        return job.is_released and named and self._supply.exceeds_a_limit(job)

    def _is_postponed(self, job: Job) -> bool:
        if job.record and job.record.waits_for_nodes:
            return not all(map(self._history.slurm.is_healthy, job.record.nodes))
        if job.is_released and self._memory.is_taken(job):
            return True
        # Tokens that a job has left, or that a new controller finds, wait for the query's end.
        if job.is_released and self._supply.server.may_hang and self._supply.server.charge(job):
            return True
        hook = {"hook": "preresume", "server": "countprogram"}.get(job.cause or "")
        return bool(hook and self._rules.has(job, hook))

    def _may_come_first(self, other: Job, job: Job) -> bool:
        """Whether `other` has a claim on what `job` needs. Of two in hooks, neither waits."""
        if job.phase in _IN_HOOKS:
            return False
        own, others = (self._holdings.of(each) | self._supply.needs(each) for each in (job, other))
        shared = own.keys() & others.keys()
        return any(pool.resource != "mem" for pool in shared) or bool(other.cores & job.cores)
