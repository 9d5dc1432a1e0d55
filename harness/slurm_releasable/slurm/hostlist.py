"""Slurm's host lists, such as `n[01-04,07],gpu1`."""

import re
from collections.abc import Iterable

from ClusterShell.NodeSet import RESOLVER_NOGROUP, NodeSet, NodeSetException
from ClusterShell.RangeSet import RangeSetException

MAX_HOSTS = 200_000
_ITEM = re.compile(r"(?:\[[^\]]*\]|[^,\s])+")
_VALID = re.compile(r"(?:[\w.+-]|\[[\d,-]+\])+")
_RANGE = re.compile(r"\[([^\]]*)\]")


def expand_hosts(text: str) -> list[str]:
    """The names, each once. Raises ValueError for a malformed list or one past MAX_HOSTS."""
    hosts: dict[str, None] = {}
    for item in _ITEM.findall(text):
        try:
            if not _VALID.fullmatch(item):
                raise ValueError("write names and ranges, as in n[1-4,7],gpu1")
            if len(hosts) + _size(item) > MAX_HOSTS:
                raise ValueError(f"more than the limit of {MAX_HOSTS:,} hosts")
            names = NodeSet(item, resolver=RESOLVER_NOGROUP) if "[" in item else [item]
            hosts.update(dict.fromkeys(names))
        except (ValueError, NodeSetException, RangeSetException) as error:
            raise ValueError(f"bad host list {item[:80]!r}: {error}") from None
    return list(hosts)


def fold_hosts(hosts: Iterable[str]) -> str:
    """The shortest usual spelling of these names."""
    return str(NodeSet.fromlist(list(hosts), resolver=RESOLVER_NOGROUP))


def _size(item: str) -> int:
    """Counted before expanding, so that `n[1-9999999999]` is refused at once."""
    size = 1
    for ranges in _RANGE.findall(item):
        bounds = (part.split("-") for part in ranges.split(","))
        size *= sum(abs(int(ends[-1]) - int(ends[0])) + 1 for ends in bounds)
    return size
