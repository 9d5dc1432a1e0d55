"""Which accounts are within their shares, by releasable.conf and the accounts in the database."""

import math
from collections.abc import Iterable, Iterator

from slurm_releasable.scenario.history import History
from slurm_releasable.scenario.rules import Rules
from slurm_releasable.scenario.snapshot import Job, Pool
from slurm_releasable.scenario.supply import Supply
from slurm_releasable.slurm.releasable_values import Owner

_Owners = dict[str, tuple[Owner, ...]]
"""By resource."""


class Ownership:
    """Outside use shrinks a share by an amount that is known only within bounds."""

    def __init__(self, history: History, rules: Rules, supply: Supply) -> None:
        self._history = history
        self._rules = rules
        self._supply = supply
        self._written: list[tuple[float, _Owners]] = [(-math.inf, rules.owners)]
        self._updated = -math.inf
        self._in_force: _Owners = {}

    def update(self) -> None:
        """Call it for each snapshot. An edit counts from the next load that accepts the file."""
        if self._rules.owners != self._written[-1][1]:
            self._written.append((self._updated, self._rules.owners))
        self._updated = self._history.now
        loaded = max(self._history.good_loads, default=-math.inf)
        earlier = [owners for since, owners in self._written if since < loaded]
        self._in_force = earlier[-1] if earlier else {}

    def owned_pools(self, job: Job) -> list[Pool]:
        resources = sorted(self._supply.resources(job) & self._in_force.keys())
        return [pool for pool in map(Pool, resources) if pool in self._history.slurm.counts]

    def differ(self, job: Job, other: Job) -> bool:
        """Whether ownership can have a say between the two."""
        pools = self.owned_pools(job)
        return any(self._owners(pool, job) != self._owners(pool, other) for pool in pools)

    def may_shield(self, other: Job, job: Job, beside: list[Job]) -> bool:
        """Whether `other`, beside those jobs, may be within a share that `job` is not in."""
        return any(
            self._requested(pool, owner, [other, *beside]) <= self._share(pool, owner)
            for pool in self.owned_pools(job)
            for owner in self._side(pool, other, job)
        )

    def surely_goes_before(self, job: Job, other: Job, beside: list[Job]) -> bool:
        """Whether, beside those jobs, `job` is within a share and `other` is in none."""
        jobs = [job, *beside, *self._suspended_beside(job)]
        pools = self.owned_pools(job)
        return (
            bool(pools)
            and all(any(self._shares_that_hold(pool, job, other, jobs)) for pool in pools)
            and not self.may_shield(other, job, beside)
        )

    def _shares_that_hold(
        self, pool: Pool, job: Job, other: Job, jobs: list[Job]
    ) -> Iterator[Owner]:
        for owner in self._side(pool, job, other):
            if self._charged(pool, owner, jobs) <= self._least_share(pool, owner):
                yield owner

    def _suspended_beside(self, job: Job) -> list[Job]:
        """A victim of the same account may have the first claim on its share."""
        suspended = self._history.slurm.in_state("SUSPENDED")
        return [each for each in suspended if each.is_released and each is not job]

    def _owners(self, pool: Pool, job: Job) -> set[Owner]:
        policy = self._history.policy
        accounts = set(policy.accounts(job)) & policy.parents.keys()
        return {owner for owner in self._in_force[pool.resource] if owner.account in accounts}

    def _side(self, pool: Pool, job: Job, other: Job) -> set[Owner]:
        """An owner of both has no say between them."""
        return self._owners(pool, job) - self._owners(pool, other)

    def _jobs_of(self, pool: Pool, owner: Owner, jobs: list[Job]) -> Iterable[Job]:
        return {job.id: job for job in jobs if owner in self._owners(pool, job)}.values()

    def _requested(self, pool: Pool, owner: Owner, jobs: list[Job]) -> int:
        """The least that the plugin can take its use to be."""
        return self._supply.used_by(self._jobs_of(pool, owner, jobs))[pool]

    def _charged(self, pool: Pool, owner: Owner, jobs: list[Job]) -> int:
        """The most."""
        counted = self._supply.server.pool_of(pool.resource) or pool
        return self._supply.used_by(self._jobs_of(pool, owner, jobs))[counted]

    def _share(self, pool: Pool, owner: Owner) -> int:
        return owner.tokens(self._history.slurm.counts[pool].total)

    def _least_share(self, pool: Pool, owner: Owner) -> int:
        total = self._history.slurm.counts[pool].total
        left = self._supply.capacity(pool, reservations=True)
        if at_server := self._supply.server.pool_of(pool.resource):
            left = min(left, self._supply.capacity(at_server))
        return self._share(pool, owner) * left // max(total, 1)
