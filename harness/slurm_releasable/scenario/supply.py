"""Whether a job's tokens fit beside other jobs', in Slurm's pools and at the license server."""

import collections
from collections.abc import Iterable

from slurm_releasable.scenario.history import History
from slurm_releasable.scenario.holdings import Holdings
from slurm_releasable.scenario.rules import Rules
from slurm_releasable.scenario.server_pools import ServerPools, is_at_server
from slurm_releasable.scenario.snapshot import ALLOCATED, Job, Pool


class Supply:
    def __init__(self, history: History, rules: Rules) -> None:
        self._history = history
        self._rules = rules
        self._holdings = Holdings(history, rules)
        self._needs: dict[int, dict[Pool, int]] = {}
        self.server = ServerPools(history, rules)

    def update(self) -> None:
        """Call it for each snapshot."""
        self.server.update()
        self._needs = {}

    def needs(self, job: Job) -> dict[Pool, int]:
        """Its releasable tokens. A job without -L has them only at the server."""
        if job.id not in self._needs:
            self._needs[job.id] = self._holdings.releasable(job) | self.server.charge(job)
        return self._needs[job.id]

    def charged(self) -> list[Job]:
        return [job for job in self._history.slurm.in_state(*ALLOCATED) if not job.is_released]

    def used_by(self, jobs: Iterable[Job]) -> collections.Counter[Pool]:
        used: collections.Counter[Pool] = collections.Counter()
        for job in jobs:
            used.update(self.needs(job))
        return used

    def capacity(self, pool: Pool, job: Job | None = None, reservations: bool = False) -> int:
        """With `reservations`, also less the tokens of those that have yet to begin."""
        if is_at_server(pool):
            return self.server.capacity(pool, job)
        count = self._history.slurm.counts[pool]
        reserved = self._history.policy.reserved_tokens.get(pool, 0) * reservations
        return count.total - count.withheld - reserved

    def fits(self, job: Job, used: collections.Counter[Pool], reservations: bool = False) -> bool:
        needs = self.needs(job).items()
        return all(n + used[pool] <= self.capacity(pool, job, reservations) for pool, n in needs)

    def resources(self, job: Job) -> set[str]:
        needs, served = self.needs(job), self._rules.server_features()
        names = {pool.resource for pool in needs if not is_at_server(pool)}
        return names | {name for name in served if self.server.pool_of(name) in needs}

    def may_hand_over(self, job: Job) -> bool:
        """A silent node may have tokens that no job in the queue accounts for."""
        history, resources = self._history, self.resources(job)
        return (
            all(map(history.slurm.is_healthy, history.slurm.nodes))
            and all(map(history.lends, resources))
            and not any(map(self._rules.lacks_server, resources))
            and not (self.server.may_fail and any(map(is_at_server, self.needs(job))))
        )

    def is_spared(self, job: Job) -> bool:
        """Only a job that was suspended before can have failed to let go."""
        return job.spared_until > self._history.slurm.time and job.was_suspended

    def is_exempt(self, job: Job) -> bool:
        return (
            not self._history.policy.suspends(job)
            or "HetJobId" in job.fields
            or self._rules.may_be_exempt_as_interactive(job)
        )

    def can_be_suspended(self, job: Job) -> bool:
        history = self._history
        return history.processes(job.id)[0] > 0 and not (
            self.is_spared(job) or self.is_exempt(job) or history.policy.is_near_reservation(job)
        )

    def exceeds_a_limit(self, job: Job, beside: list[Job] | None = None) -> bool:
        """Whether it would pass a limit by running beside these jobs, by default all that run."""
        policy, releasable = self._history.policy, self._holdings.releasable
        others = self.charged() if beside is None else beside
        for limit in policy.limits:
            if policy.covers(limit, job) and (own := limit.share(releasable(job))):
                together = (each for each in others if policy.share_a_limit(limit, job, each))
                if own + sum(limit.share(releasable(each)) for each in together) > limit.size:
                    return True
        return False
