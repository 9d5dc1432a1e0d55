"""The token-hours that each account lent and borrowed."""

import functools
import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from operator import attrgetter
from typing import NamedTuple

from slurm_releasable.report.model import JobHistory, Run, ShareChange
from slurm_releasable.report.totals import HOUR, tokens_by_group
from slurm_releasable.slurm.shares import Share, balances

# A job's account, and the owner that it had at its start.
_Holder = tuple[str, str]


class _UseChange(NamedTuple):
    time: float
    holder: _Holder
    tokens: int
    """From then on."""


@dataclass(slots=True)
class Lending:
    """In token-hours. An owner's figures include its sub-accounts."""

    owned: float = 0
    lent: float = 0
    borrowed: float = 0


def lending(run: Run, resource: str) -> dict[str, Lending]:
    """For each owner, and each account that ran under no owner while there were any."""
    shares = [change for change in run.shares if change.resource == resource]
    if not shares:
        return {}
    book, previous = _Book(), shares[0].time
    by_time = attrgetter("time")
    changes: Iterable[ShareChange | _UseChange] = heapq.merge(
        sorted(shares, key=by_time), _changes_of_use(run, resource), key=by_time
    )
    for change in changes:
        book.pass_time(change.time - previous)
        previous = change.time
        if isinstance(change, ShareChange):
            book.change_share(change)
        else:
            book.change_use(change.holder, change.tokens)
    book.pass_time(run.log_end - previous)
    return book.accounts


def _changes_of_use(run: Run, resource: str) -> Iterator[_UseChange]:
    holders: list[_Holder] = []

    @functools.cache
    def number_of(holder: _Holder) -> int:
        holders.append(holder)
        return len(holders) - 1

    def group_of(job: JobHistory) -> int:
        return number_of((job.account, (job.owners or {}).get(resource, "")))

    for group, time, tokens in tokens_by_group(run.jobs, resource, group_of):
        yield _UseChange(time, holders[group], tokens)


class _Book:
    def __init__(self) -> None:
        self.accounts: dict[str, Lending] = defaultdict(Lending)
        self._pool = 0
        self._shares: dict[str, int] = {}
        # Also of former owners, whose jobs go on under the owner above.
        self._parents: dict[str, str | None] = {}
        self._use = Counter[_Holder]()

    def change_share(self, change: ShareChange) -> None:
        self._pool, self._parents[change.account] = change.pool, change.parent
        if change.share is None:
            self._shares.pop(change.account, None)
        else:
            self._shares[change.account] = change.share

    def change_use(self, holder: _Holder, tokens: int) -> None:
        self._use[holder] = tokens
        if not self._use[holder]:
            del self._use[holder]

    def pass_time(self, seconds: float) -> None:
        if seconds <= 0 or not self._shares:
            return
        hours, used = seconds / HOUR, dict.fromkeys(self._shares, 0)
        for holder, tokens in self._use.items():
            owners = list(self._owners_of(*holder))
            for owner in owners:
                used[owner] += tokens
            if not owners:
                self.accounts[holder[0]].borrowed += tokens * hours
        shares = {name: Share(self._parents[name], self._shares[name], used[name]) for name in used}
        for name, balance in balances(self._pool, self._use.total(), shares).items():
            account = self.accounts[name]
            account.owned += self._shares[name] * hours
            account.lent += balance.lent * hours
            account.borrowed += balance.borrowed * hours

    def _owners_of(self, account: str, owner_at_start: str) -> Iterator[str]:
        name: str | None = account if account in self._shares else owner_at_start
        seen = set()
        while name and name not in seen:
            seen.add(name)
            if name in self._shares:
                yield name
            name = self._parents.get(name)
