"""The tables of `status` for license servers and for owners."""

from collections.abc import Iterator, Sequence

from slurm_releasable.site.status import Status
from slurm_releasable.site.table import format_table
from slurm_releasable.slurm.duration import format_duration

_ROWS_SHOWN = 20
_COUNTS = "RESOURCE SERVER TOTAL IN_USE SLURM_HELD OUTSIDE FREE QUEUED ROOM HEADROOM AGE"
_OUTSIDE = "OUTSIDE_USER HOST RESOURCE TOKENS"
_MISMATCHES = "JOB USER RESOURCE REQUESTED CHECKED_OUT CHARGED IDLE_TOKEN_HOURS"
_OWNERS = "OWNER PARENT RESOURCE SHARE USED LENT BORROWED"


def server_tables(status: Status) -> Iterator[str]:
    counts, outside, mismatches = [], [], []
    for resource in status.resources:
        if (server := resource.server) is None:
            continue
        age = server.answered and format_duration(max(0, status.time - server.answered))
        use = (server.total, server.in_use, resource.held, server.outside)
        left = (server.free, server.queued, server.room, server.headroom)
        counts.append((resource.name, server.name, *use, *left, age))
        outside += [(e.user, e.host, resource.name, e.count) for e in server.outside_checkouts]
        for job in server.jobs:
            hours = None if job.idle_token_hours is None else f"{job.idle_token_hours:.1f}"
            tokens = (job.requested, job.checked_out, job.charged)
            mismatches.append((job.label, job.user, resource.name, *tokens, hours))
    yield from _table(_COUNTS, counts)
    yield from _table(_OUTSIDE, sorted(outside, key=lambda row: -row[3]), _ROWS_SHOWN)
    yield from _table(_MISMATCHES, mismatches, _ROWS_SHOWN)


def owner_tables(status: Status) -> Iterator[str]:
    rows = [
        (e.account, e.parent, resource.name, e.share, e.used, e.lent, e.borrowed)
        for resource in status.resources
        for e in resource.owners
    ]
    return _table(_OWNERS, rows)


def _table(header: str, rows: Sequence[Sequence[object]], most: int | None = None) -> Iterator[str]:
    if shown := rows[:most]:
        left_out = len(rows) - len(shown)
        more = f"\n{left_out} more; --json has them all" if left_out else ""
        yield format_table(header.split(), shown) + more
