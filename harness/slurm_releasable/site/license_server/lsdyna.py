"""The output of LS-DYNA's `lstc_qrun -r` or `-R`."""

import re

from slurm_releasable.site.license_server.model import SERVER_DOWN, Holder, Pool, Report

SIGNATURE = re.compile(
    r"^Using (?:user specified|default) server|^PROGRAM EXPIRATION|^LICENSE GROUP \d|\bLSTC\b",
    re.I | re.M,
)

_PROGRAM = re.compile(r"(\S+) (?:\d+/\d+/\d+|[A-Za-z]+) (\d+|-) (-?\d+) (\d+) ?\| ?(\d+)?")
_GROUP = re.compile(r"LICENSE GROUP (\d+) (-?\d+) (\d+) ?\|", re.I)
_CHECKOUT = re.compile(r"(.+) (\d+)@(\S+) (\d+)$")
_FAULT = re.compile(r"\berror\b|cannot|can't|unable to|failed|refused|not running", re.I)


def parse(lines: list[str]) -> Report:
    report = Report("lsdyna")
    # The programs since the last LICENSE GROUP line: (pool, FREE, whether USED was "-").
    group: list[tuple[Pool, int, bool]] = []
    for line in lines:
        if match := _GROUP.match(line):
            _close(group, int(match[2]))
            group = []
        elif match := _PROGRAM.match(line):
            used = 0 if match[2] == "-" else int(match[2])
            pool = Pool(match[1], int(match[4]), used, queued=int(match[5] or 0))
            group.append((pool, int(match[3]), match[2] == "-"))
            report.pools.append(pool)
        elif group and (match := _CHECKOUT.match(line)):
            holder = Holder(match[1], match[3], int(match[4]), pid=int(match[2]))
            group[-1][0].holders.append(holder)
        elif _FAULT.search(line):
            report.faults.append((SERVER_DOWN, line))
    _close(group, None)
    return report


def _close(group: list[tuple[Pool, int, bool]], group_free: int | None) -> None:
    """The programs of a group draw on one pool, so what one uses is not free for another."""
    for pool, stated_free, listed_by_holder in group:
        total = pool.total or 0
        free = min(total, stated_free, total if group_free is None else group_free)
        if listed_by_holder:
            pool.in_use = sum(holder.count for holder in pool.holders) or total - free
        pool.withheld = max(0, total - pool.in_use - free)
        if group_free is not None:
            pool.sharers = [
                each for other, *_ in group if other is not pool for each in other.holders
            ]
