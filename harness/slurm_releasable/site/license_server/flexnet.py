"""The output of `lmutil lmstat -a` or `-f FEATURE`."""

import re
from collections.abc import Iterator

from slurm_releasable.site.license_server.model import (
    SERVER_DOWN,
    VENDOR_DOWN,
    Holder,
    Pool,
    Report,
)
from slurm_releasable.site.license_server.users import uid_of

SIGNATURE = re.compile(
    r"Flexible License Manager|^(?:lmutil|lmstat) - Copyright|^Users of \S+:"
    r"|^License server status:|^Error getting status:|^lmgrd is not running",
    re.I | re.M,
)

_SERVER = re.compile(r"License server status: ?(.*)", re.I)
_VENDORS = re.compile(r"Vendor daemon status", re.I)
_UP = re.compile(r"\S+ ?: (?:license server )?UP\b", re.I)
_FAULT = re.compile(r"\(-\d+,\d+|^Error getting status|is not running|: (?:license server )?DOWN")
_USERS = re.compile(r"Users of (\S+?): ?(.*)", re.I)
_COUNTS = re.compile(
    r"\(Total of (\d+) licenses? issued ?[;,] ?Total of (\d+) (floating non-reserved )?"
    r"licenses? in use\)",
    re.I,
)
_OLD_TOTAL = re.compile(r"\(Total of (\d+) licenses? available\)", re.I)
_RESERVED_TOTAL = re.compile(r"Total of (\d+) licenses? reserved", re.I)
_RESERVATION = re.compile(r"(\d+) (?:\w+ )?RESERVATIONs? for ", re.I)
_CHECKOUT = re.compile(r"(.+) \(([^\s()/]+)/([^\s()]+) (\d+)\)(?:,? |$)(.*)", re.I)
_VERSION = re.compile(r" \(v[^()]*\)$")
_TOKENS = re.compile(r"(?:^|, |queued for )(\d+) licenses?", re.I)
_PID = re.compile(r"PID: ?(\d+)", re.I)
_CLOCK = re.compile(r"Flexible License Manager status on (.+)", re.I)
_START = re.compile(r"start (.+? \d+:[\d:]+)", re.I)
_DISPLAY = re.compile(r"/dev/\S+|\S*:\d+(?:\.\d+)?")
_RELEASE = re.compile(r"\d+\.[\d.]+")
_PART_OF_NAME = re.compile(r"[^\W\d_]+(?:['-][^\W\d_]+)*\.?")


def parse(lines: list[str]) -> Report:
    report = Report("flexlm")
    report.clock = next((match[1] for line in lines if (match := _CLOCK.match(line))), None)
    pools: dict[tuple[str, str, int | None], Pool] = {}
    for server, block in _servers(lines):
        if not _is_serving(block, report):
            continue
        for pool in _pools(block, report):
            # lmstat repeats a feature for each of its lines in the license file.
            key = (server, pool.name, pool.total)
            if key not in pools or pool.in_use > pools[key].in_use:
                pools[key] = pool
    report.pools = list(pools.values())
    return report


def _servers(lines: list[str]) -> Iterator[tuple[str, list[str]]]:
    """The lines about each server, or set of redundant servers, in a search path."""
    server = ""
    block: list[str] = []
    for line in lines:
        if match := _SERVER.match(line):
            yield server, block
            server, block = ",".join(sorted(match[1].lower().split(","))), []
        else:
            block.append(line)
    yield server, block


def _is_serving(block: list[str], report: Report) -> bool:
    """False when every server, or every vendor daemon, is down. Notes the faults that matter."""
    up = {SERVER_DOWN: False, VENDOR_DOWN: False}
    faults: dict[str, list[str]] = {SERVER_DOWN: [], VENDOR_DOWN: []}
    level = SERVER_DOWN
    for line in block:
        if _USERS.match(line):
            break
        if _VENDORS.match(line):
            level = VENDOR_DOWN
        elif _UP.match(line):
            up[level] = True
        elif _FAULT.search(line):
            faults[level].append(line)
    if faults[SERVER_DOWN] and not up[SERVER_DOWN]:
        report.faults.append((SERVER_DOWN, faults[SERVER_DOWN][0]))
        return False
    report.faults += [(VENDOR_DOWN, line) for line in faults[VENDOR_DOWN]]
    if faults[SERVER_DOWN] and not up[VENDOR_DOWN]:
        report.faults.append((SERVER_DOWN, faults[SERVER_DOWN][0]))
    return up[VENDOR_DOWN] or not faults[VENDOR_DOWN]


def _pools(block: list[str], report: Report) -> Iterator[Pool]:
    starts = [(index, match) for index, line in enumerate(block) if (match := _USERS.match(line))]
    ends = [index for index, _ in starts[1:]] + [len(block)]
    for (start, match), end in zip(starts, ends, strict=False):
        name, summary = match.groups()
        pool = Pool(name)
        _read_details(pool, block[start + 1 : end])
        if counts := _COUNTS.match(summary):
            pool.total, pool.in_use = int(counts[1]), int(counts[2])
            if counts[3]:
                stated = _RESERVED_TOTAL.search(" ".join(block[start:end]))
                pool.reserved = int(stated[1]) if stated else pool.reserved
                pool.in_use += pool.reserved
        elif old := _OLD_TOTAL.match(summary):
            pool.total = int(old[1])
            pool.in_use = pool.reserved + sum(holder.count for holder in pool.holders)
        elif not summary.lower().startswith("(uncounted"):
            report.errors[name] = summary or "the line is cut short"
            continue
        yield pool


def _read_details(pool: Pool, lines: list[str]) -> None:
    for line in lines:
        if reservation := _RESERVATION.match(line):
            pool.reserved += int(reservation[1])
        elif checkout := _CHECKOUT.match(line):
            who, server, port, handle, rest = checkout.groups()
            tokens = _TOKENS.search(rest)
            count = int(tokens[1]) if tokens else 1
            if rest.lower().startswith("queued"):
                pool.queued += count
                continue
            words = _VERSION.sub("", who).split(" ")
            at = _host_index(words)
            user, host, display = (
                " ".join(part) for part in (words[:at], words[at : at + 1], words[at + 1 :])
            )
            pid, start = _PID.search(rest), _START.match(rest)
            holder = Holder(user, host, count, handle, f"{port}@{server}", display or None)
            holder.pid = int(pid[1]) if pid else None
            holder.start = start[1] if start else None
            pool.holders.append(holder)


def _host_index(words: list[str]) -> int:
    """In USER HOST DISPLAY. The user and the display may hold spaces, which nothing marks."""
    # Some vendors put their release after the display.
    last = len(words) - (3 if _RELEASE.fullmatch(words[-1]) else 2)
    if last <= 1:
        return 1
    places = range(1, last + 1)
    for at in places:
        # A display is a terminal, an X display, or on Windows the host again.
        if _DISPLAY.fullmatch(words[at + 1]) or words[at + 1].lower() == words[at].lower():
            return at
    for at in reversed(places):
        if uid_of(" ".join(words[:at])) is not None:
            return at
    return next((at for at in places if not _PART_OF_NAME.fullmatch(words[at])), last)
