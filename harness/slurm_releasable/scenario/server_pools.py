"""The pools at the license server, from the stand-in's own record.

The plugin learns of a change only at its next answer. So each figure here is the least
favorable one that the server has shown since the last answer that the plugin must have had.
"""

import collections
import math

from slurm_releasable.scenario.history import History
from slurm_releasable.scenario.holdings import Holdings
from slurm_releasable.scenario.rules import Rules
from slurm_releasable.scenario.snapshot import ALLOCATED, Job, Pool

_KIND = "server/"
_QUERY_SECONDS = 30.0
"""The plugin gives a query up after so long."""
_LEAST_SHRINK_SECONDS = 3.0


class _Peak:
    """The highest value that was noted at or after a time."""

    def __init__(self) -> None:
        self._last_noted: dict[int, float] = {}

    def note(self, value: int, time: float) -> None:
        self._last_noted[value] = time

    def since(self, time: float) -> int:
        return max((value for value, at in self._last_noted.items() if at >= time), default=0)


class _Feature:
    def __init__(self) -> None:
        self.negated_total = _Peak()
        self.outside = _Peak()
        self.queued = _Peak()
        self.checkouts: dict[tuple[int, int], _Peak] = collections.defaultdict(_Peak)
        """By job and restart count."""
        self.left_behind: dict[int, _Peak] = collections.defaultdict(_Peak)
        """What jobs that are charged for nothing still have."""
        self.known_since = -math.inf
        """What the plugin believes was so at this time or later."""


def is_at_server(pool: Pool) -> bool:
    return pool.resource.startswith(_KIND)


class ServerPools:
    def __init__(self, history: History, rules: Rules) -> None:
        self._history = history
        self._rules = rules
        self._holdings = Holdings(history, rules)
        self._features: dict[str, _Feature] = collections.defaultdict(_Feature)
        self._well_since = self._slow_until = self._stale_until = -math.inf
        self._horizons: dict[str, float] = {}

    def update(self) -> None:
        """Call it for each snapshot."""
        history, now = self._history, self._history.now
        for resource, name in self._rules.server_features().items():
            self._horizons[name] = self._horizon(self._rules.poll_interval(resource))
            self._note(name, self._features[name])
        if history.server.is_slow:
            self._slow_until = now
        if history.server.is_stale:
            self._stale_until = now
        if not history.server.is_well:
            self._well_since = math.inf
        else:
            self._well_since = min(self._well_since, now)
        if not self.may_fail:
            for name, horizon in self._horizons.items():
                self._features[name].known_since = horizon

    def _horizon(self, poll: float) -> float:
        """The plugin has acted on two answers since then, unless they have failed.

        On a busy machine the queries themselves take seconds. A plugin that stops asking is
        excused for the time of one query only.
        """
        history = self._history
        latest = history.now - poll - max(poll, _LEAST_SHRINK_SECONDS)
        queries = history.server.queries
        third_last = queries[-3] if len(queries) > 2 else -math.inf
        return max(min(latest, third_last), latest - _QUERY_SECONDS)

    def _note(self, name: str, feature: _Feature) -> None:
        history, now = self._history, self._history.now
        feature.negated_total.note(-self._rules.served.get(name, 0), now)
        feature.outside.note(history.server.outside(name), now)
        feature.queued.note(history.server.queued(name), now)
        for number, count in history.server.by_job(name).items():
            job = history.slurm.jobs.get(number)
            if job and job.state in ALLOCATED and not job.is_released:
                feature.checkouts[number, job.restarts].note(count, now)
            else:
                feature.left_behind[number].note(count, now)

    @property
    def may_fail(self) -> bool:
        """Whether the plugin's latest query may have failed, or told what is no longer so."""
        return self._well_since > min(self._horizons.values(), default=math.inf) or self.may_hang

    @property
    def may_mislead(self) -> bool:
        """Whether the plugin's latest answer may have looked good and been out of date."""
        return self._history.now < self._stale_until + _QUERY_SECONDS

    @property
    def may_hang(self) -> bool:
        return self._history.now < self._slow_until + _QUERY_SECONDS

    def charge(self, job: Job) -> dict[Pool, int]:
        """The greater of its request and its checkouts. A suspended job will want them all back."""
        requests: collections.Counter[str] = collections.Counter()
        for pool, count in self._holdings.releasable(job).items():
            requests[self._rules.server_feature(pool.resource)] += count
        charges = {}
        for name in self._rules.server_features().values():
            feature = self._features[name]
            since = -math.inf if job.was_suspended else feature.known_since
            peak = feature.checkouts.get((job.id, job.restarts))
            if count := max(requests[name], peak.since(since) if peak else 0):
                charges[Pool(_KIND + name)] = count
        return charges

    def capacity(self, pool: Pool, job: Job | None = None) -> int:
        """What outside use leaves for all jobs, if that job is to run. Its own are not outside."""
        name = pool.resource.removeprefix(_KIND)
        feature = self._features[name]
        since = feature.known_since
        others = (peak for n, peak in feature.left_behind.items() if not job or n != job.id)
        outside = feature.outside.since(since) + sum(peak.since(since) for peak in others)
        room = -feature.negated_total.since(since) - outside
        if job and self._rules.gives_headroom(name, job):
            room -= self._rules.headroom(name) + feature.queued.since(since)
        elif job and job.state == "PENDING":
            room -= self._rules.headroom(name)
        return room

    def pool_of(self, resource: str) -> Pool | None:
        name = self._rules.server_feature(resource)
        return Pool(_KIND + name) if name else None

    def may_show_checkouts(self, job: Job) -> bool:
        """Whether the plugin can lack an answer that shows the job's checkouts gone."""
        names = (pool.resource.removeprefix(_KIND) for pool in self.charge(job))
        return any(self.may_fail or self._history.checked_out(name, job.id) for name in names)
