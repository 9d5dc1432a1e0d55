"""The output of DSLicSrv's `getLicenseUsage`, with or without `-csv`."""

import csv
import itertools
import re

from slurm_releasable.site.license_server.model import SERVER_DOWN, Holder, Pool, Report

SIGNATURE = re.compile(
    r"License Administration Tool|\bEditor ?Id\b|maxReleaseNumber:|^admin ?>", re.I | re.M
)

_PROMPT = re.compile(r"^(?:admin ?> ?)+")
_HEADER = re.compile(r"(?=.*\bFeature\b)(?=.*\bInuse\b)[^,;]*([,;])", re.I)
_FAULT = re.compile(
    r"^Ready: no|(?:cannot|can't|unable to|failed to|not) connect|connection (?:refused|failed)"
    r"|unknown host|timed out",
    re.I,
)
_FEATURE = re.compile(r"\S+ maxReleaseNumber:", re.I)
_COUNTS = re.compile(r"\bcount: ?(\d+|unlimited) inuse: ?(\d+)\b", re.I)
_GRANT = re.compile(r"by user: ?(.+?) on host: ?(\S+)", re.I)
_PROCESS = re.compile(r"(\S+) \(\S*\)\S* (.+?) granted since:", re.I)
_PATH_START = re.compile(r" (?:/|\\\\|[A-Za-z]:[\\/])")
_TOKENS = re.compile(r"\btokens: ?(\d+)", re.I)
_PID = re.compile(r"\( ?(\d+)\)$")
_START = re.compile(r"granted since: ?(.+? \d+:[\d:]+(?: [AP]M\b)?)", re.I)
# These tell one pool of a feature from another.
_POOL_COLUMNS = (
    *("editorid", "feature", "model", "commercial type", "max release number", "max release date"),
    *("pricing structure", "max casual duration", "expiration date", "customer id"),
    *("count", "inuse"),
)


def parse(lines: list[str]) -> Report:
    report = Report("dsls")
    lines = [_PROMPT.sub("", line) for line in lines]
    report.faults = [(SERVER_DOWN, line) for line in lines if _FAULT.search(line)]
    if any(words.lower().startswith("ready: no") for _, words in report.faults):
        return report
    for index, line in enumerate(lines):
        if not _FEATURE.match(line) and (header := _HEADER.match(line)):
            _read_csv(report, lines[index:], header[1])
            return report
    _read_text(report, lines)
    return report


def _read_csv(report: Report, lines: list[str], delimiter: str) -> None:
    # One reader a line, so that a stray quote cannot swallow the rows after it.
    header, *rows = (
        next(csv.reader([line], delimiter=delimiter, skipinitialspace=True)) for line in lines
    )
    columns = [name.strip().lower() for name in header]
    if not {"feature", "count", "inuse"} <= set(columns):
        return
    pools: dict[tuple[str, ...], Pool] = {}
    for cells in rows:
        row = dict(zip(columns, (cell.strip() for cell in cells), strict=False))
        name = row.get("feature")
        if not name or name.lower() == "feature":
            continue
        # DSLS ends each row with a delimiter, so a row that stops at Inuse has been cut.
        cut = len(cells) <= columns.index("inuse") + 1 < len(columns)
        pool = None if cut else _pool(name, row.get("count", ""), row.get("inuse", ""))
        if pool is None:
            report.errors[name] = "its row has no whole Count and Inuse"
            continue
        # Each checkout has a row, which repeats its pool's counts.
        key = tuple(row.get(column, "") for column in _POOL_COLUMNS)
        pool = pools.setdefault(key, pool)
        tokens = int(row["tokens"]) if row.get("tokens", "").isdecimal() else 1
        if row.get("queue position"):
            pool.queued += tokens
        elif row.get("user"):
            holder = Holder(row["user"], row.get("host", "").split(" ")[0], tokens)
            holder.handle = row.get("session id") or None
            holder.pid = _pid(row.get("active process", ""))
            holder.start = row.get("granted since") or None
            pool.holders.append(holder)
    report.pools = list(pools.values())


def _read_text(report: Report, lines: list[str]) -> None:
    starts = [index for index, line in enumerate(lines) if _FEATURE.match(line)]
    for start, end in itertools.pairwise([*starts, len(lines)]):
        name, counts = lines[start].split(" ")[0], _COUNTS.search(lines[start])
        if pool := _pool(name, counts[1], counts[2]) if counts else None:
            pool.holders = _holders(lines[start + 1 : end])
            report.pools.append(pool)
        else:
            report.errors[name] = "its line has no count and inuse"


def _holders(lines: list[str]) -> list[Holder]:
    """A grant is one checkout, whatever processes follow it. With no grant, each process is one."""
    holders: list[Holder] = []
    granted = False
    for line in lines:
        start = _START.search(line)
        if grant := _GRANT.search(line):
            holders.append(Holder(grant[1], grant[2], 0, start=start[1] if start else None))
            granted = True
        elif not granted and (process := _PROCESS.match(line)):
            holders.append(_process_holder(process[1], process[2], start[1] if start else None))
        if holders and (tokens := _TOKENS.search(line)):
            holders[-1].count += int(tokens[1])
    for holder in holders:
        holder.count = holder.count or 1
    return holders


def _process_holder(host: str, user_and_program: str, start: str | None) -> Holder:
    """Both the user and the program's path may hold spaces."""
    user, *path = _PATH_START.split(user_and_program, maxsplit=1)
    if not path:
        user = _PID.sub("", user).strip().rsplit(" ", 1)[0]
    return Holder(user, host, 0, pid=_pid(user_and_program), start=start)


def _pid(process: str) -> int | None:
    match = _PID.search(process)
    return int(match[1]) if match else None


def _pool(name: str, count: str, in_use: str) -> Pool | None:
    if count.lower() == "unlimited":
        return Pool(name)
    return Pool(name, int(count), int(in_use)) if count.isdecimal() and in_use.isdecimal() else None
