"""Find a victim that waits for its borrowers: jobs that took its tokens while it was stopped."""

import collections
from collections.abc import Iterator
from dataclasses import dataclass

from slurm_releasable.scenario.history import History
from slurm_releasable.scenario.holdings import Holdings
from slurm_releasable.scenario.ownership import Ownership
from slurm_releasable.scenario.rules import Rules
from slurm_releasable.scenario.snapshot import Job, Pool
from slurm_releasable.scenario.supply import Supply
from slurm_releasable.scenario.suspicion import RESUME_SECONDS, STEP_START_SECONDS, Suspicion


@dataclass
class _Suspension:
    identity: tuple[object, ...]
    bystanders: set[tuple[int, int]]
    """The runs that have had their tokens in every snapshot since it began."""
    in_line: set[int]
    """The jobs that were suspended already."""


def _identity(job: Job) -> tuple[object, ...]:
    """It changes if the job runs between two snapshots."""
    return job.restarts, job.fields.get("SuspendTime"), job.record and job.record.suspends


def _names(jobs: list[Job]) -> str:
    return ", ".join(map(str, jobs))


class Borrowers:
    """Where a snapshot leaves a doubt, a job is no borrower."""

    def __init__(self, history: History, rules: Rules, supply: Supply, owners: Ownership) -> None:
        self._history = history
        self._rules = rules
        self._supply = supply
        self._ownership = owners
        self._holdings = Holdings(history, rules)
        self._suspensions: dict[int, _Suspension] = {}
        self._largest: collections.Counter[Pool] = collections.Counter()

    def update(self) -> None:
        """Call it for each snapshot."""
        slurm = self._history.slurm
        self._largest |= {pool: count.total for pool, count in slurm.counts.items()}
        charged = {(job.id, job.restarts) for job in self._supply.charged()}
        earlier, self._suspensions = self._suspensions, {}
        for job in slurm.in_state("SUSPENDED"):
            if (job.is_released or job.phase == "DRAINING") and not job.is_held_by_operator:
                known = earlier.get(job.id)
                if not known or known.identity != _identity(job):
                    in_line = {each.id for each in slurm.in_state("SUSPENDED")}
                    known = _Suspension(_identity(job), set(charged), in_line)
                known.bystanders &= charged
                self._suspensions[job.id] = known

    def suspicions(self, job: Job) -> Iterator[Suspicion]:
        """For a released job that lacks nothing but tokens, or room under a limit."""
        if job.id not in self._suspensions or not self._supply.may_hand_over(job):
            return
        policy, needs = self._history.policy, self._holdings.releasable(job)
        rivals = [each for each in self._supply.charged() if self._competes(each, job)]
        # These have time limits of their own, and the job may be waiting for just them.
        if any(each.state != "RUNNING" or each.phase == "REACQUIRING" for each in rivals):
            return
        suspension = self._suspensions[job.id]
        stayed = [each for each in rivals if (each.id, each.restarts) in suspension.bystanders]
        borrowers = [e for e in rivals if e not in stayed and policy.goes_before(job, e)]
        borrowers = self._unshielded(job, borrowers)
        # An equal that was suspended first keeps its turn, if the job can ever fit beside it.
        ahead = [e for e in borrowers if e.id in suspension.in_line and not policy.outranks(job, e)]
        suspendable = [e for e in borrowers if e not in ahead and self._supply.can_be_suspended(e)]
        if not self._has_run(job):
            yield from self._overdue(job, rivals)
        elif suspendable and self._fits_without(job, suspendable):
            starting = any(each.phase == "DRAINING" for each in suspendable)
            limit = RESUME_SECONDS + STEP_START_SECONDS * starting
            evidence = f"{job} has waited for {_names(suspendable)}, which it could suspend"
            yield Suspicion(("borrowers", job.id), "stranded", limit, evidence)
        elif self._fits_without(job, borrowers):
            fixed = [
                e for e in borrowers if self._supply.is_exempt(e) and not self._supply.is_spared(e)
            ]
            fixed += [each for each in ahead if self._supply.can_be_suspended(each)]
            # Its account may have been within its share when it started.
            fixed = [each for each in fixed if not self._ownership.differ(job, each)]
            beside = self._holdings.sum(fixed + [e for e in stayed if not policy.outranks(e, job)])
            if fixed and any(n + beside[pool] > self._largest[pool] for pool, n in needs.items()):
                evidence = f"{job} has waited for {_names(fixed)}, which took its tokens"
                evidence += " and left it no room"
                yield Suspicion(("borrowers", job.id), "stranded", RESUME_SECONDS, evidence)

    def _overdue(self, job: Job, rivals: list[Job]) -> Iterator[Suspicion]:
        """A preemptor that was suspended before its launch must preempt again."""
        history = self._history
        victims = [
            each
            for each in rivals
            if history.policy.outranks(job, each)
            and self._supply.can_be_suspended(each)
            and not self._rules.may_protect(each)
        ]
        victims = self._unshielded(job, victims)
        retry = job.record.retry if job.record else None
        is_due = retry < history.slurm.time if retry else job.cause == "backoff"
        if is_due and victims and self._fits_without(job, victims):
            limit = RESUME_SECONDS + STEP_START_SECONDS
            evidence = f"{job} has waited past its backoff, and could suspend {_names(victims)}"
            yield Suspicion(("backoff", job.id), "stranded", limit, evidence)

    def _unshielded(self, job: Job, victims: list[Job]) -> list[Job]:
        """Ownership comes first: those whose accounts are over their shares without the rest."""
        stay = [each for each in self._supply.charged() if each not in victims]
        return [each for each in victims if not self._ownership.may_shield(each, job, stay)]

    def _has_run(self, job: Job) -> bool:
        return any(self._history.processes(job.id))

    def _competes(self, other: Job, job: Job) -> bool:
        """For a pool, or for room under a limit, which spans the nodes of a GRES."""
        policy = self._history.policy
        own, others = self._supply.needs(job), self._supply.needs(other)
        return bool(own.keys() & others.keys()) or any(
            limit.share(own) and limit.share(others) and policy.share_a_limit(limit, job, other)
            for limit in policy.limits
        )

    def _fits_without(self, job: Job, gone: list[Job]) -> bool:
        """Even if every other victim that it does not outrank resumes first."""
        slurm, policy = self._history.slurm, self._history.policy
        ahead = [
            each
            for each in slurm.in_state("SUSPENDED")
            if each.is_released and each is not job and not each.is_held_by_operator
            if policy.outranks(each, job)
            or not policy.outranks(job, each)
            or self._ownership.differ(job, each)
        ]
        beside = ahead + [each for each in self._supply.charged() if each not in gone]
        fits = self._supply.fits(job, self._supply.used_by(beside), reservations=True)
        return fits and not self._supply.exceeds_a_limit(job, beside)
