"""What a trace holds, gathered in one pass and in bounded memory."""

import math
from collections.abc import Iterable
from typing import Any

from slurm_releasable.trace.model import Trace, TraceJob
from slurm_releasable.trace.sacct_columns import EXPORT_COMMAND
from slurm_releasable.trace.values import is_token, write_date

VERSION = 1
_MOST_NAMES = 1000
_OTHERS = "(others)"


def why_not_replayable(job: TraceJob) -> str | None:
    if job.never_started:
        return "never started"
    if job.submit is None:
        return "no submit time"
    if job.run_seconds is None:
        return "unknown run time"
    return None if job.cpus else "no CPUs"


def missing_columns_message(trace: Trace) -> str:
    lacks = ", ".join(trace.missing)
    return f"the file lacks columns that are needed: {lacks}. Export with: {EXPORT_COMMAND}"


def summarize(trace: Trace, jobs: Iterable[TraceJob]) -> dict[str, Any]:
    count = never_started = unknown_run = zero_run = most_cpus = 0
    core_seconds: float | None = None
    earliest, latest = math.inf, -math.inf
    first = last = None
    groups: dict[tuple[str, ...], int] = {}
    unusable: dict[str, int] = {}
    resources: dict[str, list[int]] = {}
    for job in jobs:
        count += 1
        first, last = first or job, job
        if job.never_started:
            never_started += 1
        elif job.run_seconds is None:
            unknown_run += 1
        elif job.run_seconds == 0:
            zero_run += 1
        most_cpus = max(most_cpus, job.cpus or 0)
        work = job.cpus * job.run_seconds if job.cpus and job.run_seconds is not None else None
        if work is not None or (work := job.cpu_seconds) is not None:
            core_seconds = (core_seconds or 0) + work
        if job.submit is not None:
            earliest, latest = min(earliest, job.submit), max(latest, job.submit)
        if reason := why_not_replayable(job):
            unusable[reason] = unusable.get(reason, 0) + 1
        group = (job.state, job.partition, job.qos, job.account)
        if group not in groups and len(groups) >= 50 * _MOST_NAMES:
            group = (_OTHERS, _OTHERS, _OTHERS, _OTHERS)
        groups[group] = groups.get(group, 0) + 1
        for name, tokens in job.tokens.items():
            known = name in resources or len(resources) < _MOST_NAMES
            use = resources.setdefault(name if known else _OTHERS, [0, 0])
            use[0], use[1] = use[0] + 1, max(use[1], tokens)
    dated = earliest <= latest
    return {
        "version": VERSION,
        "format": trace.format,
        **trace.layout,
        "jobs": count,
        "steps": trace.steps,
        "duplicates": trace.duplicates,
        "never_started": never_started,
        "unknown_run": unknown_run,
        "zero_run": zero_run,
        "skipped": sum(skipped.count for skipped in trace.skipped.values()),
        "skipped_reasons": {reason: skipped.count for reason, skipped in trace.skipped.items()},
        "replayable": count - sum(unusable.values()),
        "not_replayable": unusable,
        "missing_columns": trace.missing,
        "export_command": EXPORT_COMMAND if trace.missing else None,
        "first": first and _brief(trace, first),
        "last": last and _brief(trace, last),
        "earliest_submit": _time(trace, earliest) if dated else None,
        "latest_submit": _time(trace, latest) if dated else None,
        "span_seconds": _whole(latest - earliest) if dated else None,
        "core_hours": None if core_seconds is None else round(core_seconds / 3600, 2),
        "most_cpus": most_cpus or None,
        "states": _by_part(groups, 0),
        "partitions": _by_part(groups, 1),
        "qos": _by_part(groups, 2),
        "accounts": _by_part(groups, 3),
        "resources": {
            name: {"jobs": users, "most": most, "tokens": is_token(name)}
            for name, (users, most) in sorted(resources.items())
        },
        "credit": trace.credit,
        "notes": trace.skip_notes() + trace.notes,
    }


def _by_part(groups: dict[tuple[str, ...], int], part: int) -> dict[str, int]:
    counts: dict[str, int] = {}
    for group, count in groups.items():
        if group[part]:
            counts[group[part]] = counts.get(group[part], 0) + count
    return dict(sorted(counts.items(), key=lambda item: (-item[1], item[0])))


def _whole(number: float | None) -> float | None:
    return None if number is None else int(number) if number == int(number) else round(number, 3)


def _time(trace: Trace, seconds: float | None) -> str | float | None:
    return write_date(seconds) if seconds and trace.clock == "dates" else _whole(seconds)


def _brief(trace: Trace, job: TraceJob) -> dict[str, object]:
    return {
        "id": job.id,
        "submit": _time(trace, job.submit),
        "run_seconds": _whole(job.run_seconds),
        "cpus": job.cpus,
    }
