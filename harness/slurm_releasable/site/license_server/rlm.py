"""The output of `rlmutil rlmstat -a`."""

import re

from slurm_releasable.site.license_server.model import (
    SERVER_DOWN,
    VENDOR_DOWN,
    Holder,
    Pool,
    Report,
)

SIGNATURE = re.compile(
    r"^rlm(?:util|stat) v\d|Reprise Software|^rlm status on |license pool status on "
    r'|^Error connecting to "\w+" server|^count: ?\d+, # res',
    re.I | re.M,
)

_SECTION = re.compile(r"(\S+) license (?:pool|usage) status on (\S+)(?: \(port (\d+)\))?", re.I)
_PRODUCT = re.compile(r"(\S+) (v[^\s,:]+)(?:, pool: ?\d+)?:?$", re.I)
_COUNTS = re.compile(r"count: ?(\d+), (?:# ?res\w*: ?(\d+), )?in ?use: ?(\d+),", re.I)
_CHECKOUT = re.compile(r"(\S+) (v\S+): (.+)@(\S+) (\d+)/(\d+) at (\S+ [\d:]+)?(.*)", re.I)
_HANDLE = re.compile(r"\(handle: (\w+)\)", re.I)
_TOKEN_BASED = re.compile(r"token[- ]based", re.I)
_ISV_STOPPED = re.compile(r"(\S+) \S+ No \d+$")
_FAULT = re.compile(r"^Error\b|Connection refused|Communications error|\(-\d+\)$", re.I)


def parse(lines: list[str]) -> Report:
    report = Report("rlm")
    # The latest pool of each product, by (name, version) and by (name, None).
    latest: dict[tuple[str, str | None], Pool] = {}
    product: re.Match[str] | None = None
    server = None
    seen: set[str] = set()
    repeated = False
    for line in lines:
        heading, product = product, None
        if match := _SECTION.match(line):
            server = f"{match[3]}@{match[2]}" if match[3] else match[2]
            # A server that is named twice in the search path is printed twice.
            repeated = line.lower() in seen
            seen.add(line.lower())
        elif match := _ISV_STOPPED.match(line):
            report.faults.append((VENDOR_DOWN, f"the ISV server {match[1]} is not running"))
        elif repeated:
            continue
        elif match := _CHECKOUT.match(line):
            if pool := latest.get((match[1], match[2])) or latest.get((match[1], None)):
                _add_checkout(pool, match, server)
        elif (match := _PRODUCT.match(line)) and not SIGNATURE.match(line):
            product = match
            report.errors[match[1]] = "it is listed without a count"
        elif heading and (pool := _pool(heading[1], line)):
            latest[heading[1], heading[2]] = latest[heading[1], None] = pool
            report.pools.append(pool)
        elif heading:
            report.errors[heading[1]] = f"cannot read {line!r}"
        elif _FAULT.search(line):
            report.faults.append((SERVER_DOWN, line))
    return report


def _add_checkout(pool: Pool, checkout: re.Match[str], server: str | None) -> None:
    user, host, unreserved, reserved, start, rest = checkout.groups()[2:]
    handle = _HANDLE.search(rest)
    count = int(unreserved) + int(reserved)
    pool.holders.append(
        Holder(user, host, count, handle[1] if handle else None, server, start=start)
    )
    taken_up = min(int(reserved), pool.withheld)
    pool.withheld -= taken_up
    pool.in_use += taken_up


def _pool(product: str, line: str) -> Pool | None:
    if counts := _COUNTS.match(line):
        # As in RLM's report log, `count` and `inuse` leave the reservations out.
        reserved = int(counts[2] or 0)
        return Pool(product, int(counts[1]) + reserved, int(counts[3]), reserved, withheld=reserved)
    if "uncounted" in line.lower():
        return Pool(product)
    return Pool(product, token_based=True) if _TOKEN_BASED.match(line) else None
