"""Which jobs have which tokens, in the latest snapshot."""

import collections
from collections.abc import Iterable

from slurm_releasable.scenario.history import History
from slurm_releasable.scenario.rules import Rules
from slurm_releasable.scenario.snapshot import Job, Pool


class Holdings:
    def __init__(self, history: History, rules: Rules) -> None:
        self._history = history
        self._rules = rules
        self._snapshot = history.slurm
        self._releasable: dict[int, dict[Pool, int]] = {}

    def of(self, job: Job) -> dict[Pool, int]:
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

    def releasable(self, job: Job) -> dict[Pool, int]:
        if self._snapshot is not self._history.slurm:
            self._snapshot, self._releasable = self._history.slurm, {}
        if job.id not in self._releasable:
            tokens, settings = self.of(job).items(), self._rules.settings
            self._releasable[job.id] = {p: n for p, n in tokens if settings(p.resource) is not None}
        return self._releasable[job.id]

    def sum(self, jobs: Iterable[Job]) -> collections.Counter[Pool]:
        total: collections.Counter[Pool] = collections.Counter()
        for job in jobs:
            total.update(self.of(job))
        return total
