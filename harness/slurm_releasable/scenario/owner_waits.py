"""Find a job that keeps its account within its share and still waits for a borrower."""

import collections
import re
from collections.abc import Iterator

from slurm_releasable.scenario.history import History
from slurm_releasable.scenario.holdings import Holdings
from slurm_releasable.scenario.ownership import Ownership
from slurm_releasable.scenario.rules import Rules
from slurm_releasable.scenario.snapshot import Job, Pool
from slurm_releasable.scenario.supply import Supply
from slurm_releasable.scenario.suspicion import RESUME_SECONDS, STEP_START_SECONDS, Suspicion
from slurm_releasable.slurm.hostlist import expand_hosts
from slurm_releasable.slurm.syntax import parse_count

_WAITS_FOR_MORE = re.compile("Assoc|QOS|Max|Part|ReqNode|Begin|Held|Array|Depend|Invalid|Reserv")
_PLAIN_REQUEST = {
    "Features": "(null)",
    "ExcNodeList": "(null)",
    "Dependency": "(null)",
    "TresPerNode": None,
    "HetJobId": None,
    "Reservation": None,
}
_MEMORY = re.compile(r"\bmem=(\d+[KMGT]?)\b")


class OwnerWaits:
    """Where a snapshot leaves a doubt, a job may wait."""

    def __init__(self, history: History, rules: Rules, supply: Supply, owners: Ownership) -> None:
        self._history = history
        self._rules = rules
        self._supply = supply
        self._ownership = owners
        self._holdings = Holdings(history, rules)

    def pending(self) -> Iterator[Suspicion]:
        """Only one job of each kind is judged, so that a long queue costs little."""
        if not self._rules.owners:
            return
        kinds: dict[tuple[object, ...], Job] = {}
        for job in filter(self._is_eligible, self._history.slurm.in_state("PENDING")):
            keys = ("Account", "Partition", "QOS", "ReqTRES", "ReqNodeList", "Licenses")
            kinds.setdefault((*map(job.fields.get, keys), self._is_plain(job)), job)
        # Ownership jumps no queue for nodes, and any job that lacks them may be ahead.
        if all(map(self._has_cores, kinds.values())):
            for job in kinds.values():
                yield from self.suspicions(job)

    def suspicions(self, job: Job) -> Iterator[Suspicion]:
        """For a pending or released job that has cores."""
        supply = self._supply
        if not self._ownership.owned_pools(job) or not supply.may_hand_over(job):
            return
        if job.record and (job.record.retry or 0) > self._history.slurm.time:
            return
        charged = supply.charged()
        rivals = [each for each in charged if supply.needs(each).keys() & supply.needs(job).keys()]
        # These have time limits of their own, and the job may be waiting for just them.
        if any(each.state != "RUNNING" or each.phase == "REACQUIRING" for each in rivals):
            return
        borrowers = self._borrowers(job, rivals)
        left = [each for each in charged if each not in borrowers]
        fits = supply.fits(job, supply.used_by(left), reservations=True)
        if borrowers and fits and not supply.exceeds_a_limit(job):
            evidence = f"{job} keeps its account within its share, and has waited for "
            evidence += ", ".join(map(str, borrowers))
            limit = RESUME_SECONDS + STEP_START_SECONDS
            yield Suspicion(("owner", job.id, job.state), "stranded", limit, evidence)

    def _borrowers(self, job: Job, rivals: list[Job]) -> list[Job]:
        """Each is judged after the ones before it, since its account may then be within."""
        left, taken = list(rivals), []
        for each in sorted(rivals, key=lambda each: sum(self._supply.needs(each).values())):
            if self._can_be_preempted(each) and self._ownership.surely_goes_before(job, each, left):
                left.remove(each)
                taken.append(each)
        return taken

    def _can_be_preempted(self, job: Job) -> bool:
        policy = self._history.policy
        is_ended = policy.ends(job) and job.fields.get("BatchFlag") != "0"
        return self._supply.can_be_suspended(job) or (
            is_ended and not policy.is_near_reservation(job) and "HetJobId" not in job.fields
        )

    def _is_eligible(self, job: Job) -> bool:
        eligible = job.time("EligibleTime")
        return (
            0 < eligible < self._history.slurm.time
            and not job.is_held_by_operator
            and not _WAITS_FOR_MORE.match(job.fields.get("Reason", "").removeprefix("Job"))
        )

    @staticmethod
    def _is_plain(job: Job) -> bool:
        is_on_one_node = job.fields.get("NumNodes") in ("1", "1-1")
        # From 26.05 the second field tells an exclusive job from others.
        shares = job.fields.get("OverSubscribe") == "OK" or job.fields.get("Exclusive") == "NO"
        fields = _PLAIN_REQUEST.items()
        return (
            is_on_one_node and shares and all(job.fields.get(key) == value for key, value in fields)
        )

    def _has_cores(self, job: Job) -> bool:
        """Whether it could start at once, but for its releasable tokens."""
        slurm, policy = self._history.slurm, self._history.policy
        kept = self._holdings.of(job).keys() - self._holdings.releasable(job).keys()
        if not self._is_plain(job) or any(self._is_short(pool, job.tokens[pool]) for pool in kept):
            return False
        nodes = policy.nodes_for(job) - policy.reserved_nodes
        if (named := job.fields.get("ReqNodeList", "(null)")) != "(null)":
            nodes &= set(expand_hosts(named))
        taken = {core for each in slurm.jobs.values() if not each.ended for core in each.cores}
        busy = collections.Counter(node for node, _ in taken)
        cpus = int(job.fields["NumCPUs"].partition("-")[0])
        return any(
            slurm.nodes.get(node) in ("IDLE", "MIXED")
            and busy[node] + cpus <= slurm.cpus[node]
            and not self._is_short(Pool("mem", node), self._megabytes(job))
            for node in nodes
        )

    def _is_short(self, pool: Pool, wanted: int) -> bool:
        count = self._history.slurm.counts[pool]
        return count.used + count.withheld + wanted > count.total

    def _megabytes(self, job: Job) -> int:
        found = _MEMORY.search(job.fields.get("ReqTRES", ""))
        if not self._rules.counts_memory:
            return 0
        return parse_count(found[1]) >> 20 if found else 1 << 40
