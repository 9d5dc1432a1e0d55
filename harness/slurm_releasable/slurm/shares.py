"""How many tokens each owner lends and borrows. docs/owners.md defines both."""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple


class Share(NamedTuple):
    """`parent` is the nearest owner above this one. `used` includes sub-accounts."""

    parent: str | None
    share: int
    used: int


class Balance(NamedTuple):
    lent: int
    borrowed: int


def balances(pool: int, used: int, owners: Mapping[str, Share]) -> dict[str, Balance]:
    """By account. `used` is all use of the pool, by owners or not.

    An owner borrows what it uses beyond its share. Borrowers use up unowned tokens first, and then
    those of the owners, in proportion to what each leaves idle.
    """
    below: dict[str | None, list[str]] = defaultdict(list)
    for account, owner in owners.items():
        below[owner.parent if owner.parent in owners else None].append(account)
    lent: dict[str, int] = {}
    levels: list[tuple[str | None, int, int]] = [(None, pool, used)]
    while levels:
        parent, size, taken = levels.pop()
        idle = {name: max(0, owners[name].share - owners[name].used) for name in below[parent]}
        lent |= _in_proportion(sum(idle.values()) - max(0, size - taken), idle)
        levels += [(name, owners[name].share, owners[name].used + lent[name]) for name in idle]
    return {
        account: Balance(lent.get(account, 0), max(0, owner.used - owner.share))
        for account, owner in owners.items()
    }


def _in_proportion(tokens: int, weights: dict[str, int]) -> dict[str, int]:
    """Whole numbers that add up to `tokens`; the largest remainders are rounded up."""
    whole = sum(weights.values())
    if tokens <= 0:
        return dict.fromkeys(weights, 0)
    parts = {name: tokens * weight // whole for name, weight in weights.items()}
    by_remainder = sorted(weights, key=lambda name: (-(tokens * weights[name] % whole), name))
    for name in by_remainder[: tokens - sum(parts.values())]:
        parts[name] += 1
    return parts
