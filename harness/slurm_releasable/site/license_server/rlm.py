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
_PRODUCT = re.compile(r"(\S+) v[^\s,:]+(?:, pool: ?\d+)?:?$", re.I)
_COUNTS = re.compile(r"count: ?(\d+), (?:# ?res\w*: ?(\d+), )?in ?use: ?(\d+),", re.I)
_CHECKOUT = re.compile(r"(\S+) v\S+: (.+)@(\S+) (\d+)/(\d+) at (\S+ [\d:]+)?(.*)", re.I)
_HANDLE = re.compile(r"\(handle: (\w+)\)", re.I)
_ISV_STOPPED = re.compile(r"(\S+) \S+ No \d+$")
_FAULT = re.compile(r"^Error\b|Connection refused|Communications error|\(-\d+\)$", re.I)


def parse(lines: list[str]) -> Report:
    report = Report("rlm")
    latest: dict[str, Pool] = {}
    product = server = section = None
    seen: set[str] = set()
    repeated = False
    for line in lines:
        if match := _SECTION.match(line):
            server = f"{match[3]}@{match[2]}" if match[3] else match[2]
            # A server that is named twice in the search path is printed twice.
            section = line.lower()
            repeated = section in seen
            seen.add(section)
        elif match := _ISV_STOPPED.match(line):
            report.faults.append((VENDOR_DOWN, f"the ISV server {match[1]} is not running"))
        elif repeated:
            continue
        elif match := _CHECKOUT.match(line):
            if match[1] in latest:
                latest[match[1]].holders.append(_holder(match, server))
        elif match := _PRODUCT.match(line):
            product = match[1]
        elif product and line.lower().startswith(("count:", "uncounted")):
            if pool := _pool(product, line):
                latest[product] = pool
                report.pools.append(pool)
            else:
                report.errors[product] = f"cannot read {line!r}"
            product = None
        elif _FAULT.search(line):
            report.faults.append((SERVER_DOWN, line))
    return report


def _holder(checkout: re.Match[str], server: str | None) -> Holder:
    _, user, host, unreserved, reserved, start, rest = checkout.groups()
    handle = _HANDLE.search(rest)
    count = int(unreserved) + int(reserved)
    return Holder(user, host, count, handle[1] if handle else None, server, start=start)


def _pool(product: str, line: str) -> Pool | None:
    if "uncounted" in line.lower():
        return Pool(product)
    counts = _COUNTS.match(line)
    if not counts:
        return None
    reserved = int(counts[2] or 0)
    return Pool(product, int(counts[1]), int(counts[3]), reserved, withheld=reserved)
