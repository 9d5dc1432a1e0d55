"""The output of `lmxendutil -licstat`, and of Altair's `almutil -licstat`."""

import re

from slurm_releasable.site.license_server.model import SERVER_DOWN, Holder, Pool, Report

SIGNATURE = re.compile(r"\bLM-X\b|X-Formation|^Feature: \S+ Version: \S+ Vendor:", re.I | re.M)

_SERVER = re.compile(r"LM-X License Server on (\S+?):?$", re.I)
_FEATURE = re.compile(r"Feature: (\S+)", re.I)
_COUNTS = re.compile(r"(\d+) of (\d+|unlimited) license(?:\(s\)|s)? used", re.I)
_CHECKOUT = re.compile(r"(\d+) license(?:\(s\)|s)? (used|borrowed|queued) by (.+)@(\S+)", re.I)
_START = re.compile(r"Checkout time: (\S+ [\d:]+)", re.I)
_RESERVATION = re.compile(r"(\d+) license(?:\(s\)|s)? reserved", re.I)
_FAULT = re.compile(
    r"(?:unable to|cannot|could not|failed to) (?:connect|find|get)|^(?:LM-X )?error\b"
    r"|no (?:LM-X )?(?:license )?servers? (?:was |were )?found|not responding",
    re.I,
)


def parse(lines: list[str]) -> Report:
    report = Report("lmx")
    name = server = pool = holder = None
    seen: set[str] = set()
    repeated = False
    for line in lines:
        if match := _SERVER.match(line):
            server, name, pool = match[1], None, None
            repeated = server.lower() in seen
            seen.add(server.lower())
        elif repeated:
            continue
        elif match := _FEATURE.match(line):
            name, pool = match[1], None
            report.errors[name] = "it is listed without a count"
        elif name and not pool and (match := _COUNTS.match(line)):
            pool = Pool(name, int(match[2]) if match[2].isdecimal() else None, int(match[1]))
            report.pools.append(pool)
        elif pool and (match := _CHECKOUT.match(line)):
            holder = Holder(match[3], match[4], int(match[1]), server=server)
            if match[2].lower() == "queued":
                pool.queued += int(match[1])
            else:
                pool.holders.append(holder)
        elif holder and (match := _START.search(line)):
            holder.start, holder = match[1], None
        elif pool and (match := _RESERVATION.match(line)):
            pool.reserved += int(match[1])
            pool.withheld = pool.reserved
        elif _FAULT.search(line):
            report.faults.append((SERVER_DOWN, line))
    return report
