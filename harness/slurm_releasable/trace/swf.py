"""The Standard Workload Format of the Parallel Workloads Archive."""

import re
from collections.abc import Iterator, Sequence

from slurm_releasable.trace.model import Trace, TraceJob

_FIELDS = 18
_STATES = {0: "FAILED", 1: "COMPLETED", 5: "CANCELLED"}
# These describe one stretch of a job that was swapped out; another line sums the job up.
_PARTIAL = (2, 3, 4)
_HEADER = re.compile(r"[;#]\s*(\w+)\s*:\s*(.*?)\s*$")
_NUMBER = re.compile(r"[-+]?[\d.]+(e[-+]?\d+)?", re.I)
_LARGEST = 1e11


def recognizes(sample: Sequence[str]) -> bool:
    lines = [line.strip() for line in sample[:2000] if line.strip()]
    headers = {match[1].lower() for line in lines if (match := _HEADER.match(line))}
    return bool(headers & {"maxprocs", "maxjobs", "unixstarttime"}) or any(map(_is_record, lines))


def _is_record(line: str) -> bool:
    """Sites add fields of their own after the standard ones."""
    fields = line.partition(";")[0].split(maxsplit=_FIELDS)[:_FIELDS]
    return len(fields) == _FIELDS and all(_NUMBER.fullmatch(field[:40]) for field in fields)


def read(trace: Trace, lines: Iterator[tuple[int, str]]) -> Iterator[TraceJob]:
    trace.format, trace.clock = "swf", "relative"
    # Ten fields, and a status that is not that of one stretch of a job.
    trace.job_line = r"[ \t]*+\d++" + r"[ \t]++\S++" * 9 + r"[ \t]++[-015]"
    names: dict[str, dict[str, str]] = {"queue": {"-1": ""}, "partition": {"-1": ""}}
    for number, line in lines:
        fields = line.split()
        if not fields or fields[0] == "\x1a":
            continue
        if fields[0][0] in ";#":
            _read_header(trace, line.strip(), names)
        elif len(fields) < _FIELDS:
            trace.skip(f"the line has fewer than {_FIELDS} fields", number, line)
        else:
            try:
                job = _job(fields, names["partition"], names["queue"])
            except ValueError:
                if any(map(_NUMBER.fullmatch, fields)):  # or else it names the fields
                    trace.skip("a field is not a number", number, line)
                continue
            if job:
                yield job
            else:
                trace.steps += 1


def _read_header(trace: Trace, line: str, names: dict[str, dict[str, str]]) -> None:
    if not (match := _HEADER.match(line[:1000])) or not (words := match[2].split()):
        return
    key = match[1].lower()
    if key in names and len(words) > 1:
        names[key][words[0]] = words[1].strip("[]")
    elif key in ("maxprocs", "maxnodes") and words[0].isdecimal():
        trace.machine_cpus = max(trace.machine_cpus or 0, int(words[0])) or None
    elif key == "unixstarttime" and words[0].isdecimal() and len(words[0]) <= 10:
        trace.began = int(words[0]) or None
    elif key in ("installation", "acknowledge"):
        trace.credit = "; ".join(filter(None, (trace.credit, match[2])))


def _known(text: str) -> float | None:
    value = float(text)
    if not value < _LARGEST:
        raise ValueError(text)
    return value if value >= 0 else None


def _job(fields: list[str], partitions: dict[str, str], queues: dict[str, str]) -> TraceJob | None:
    status = _known(fields[10])
    if status in _PARTIAL:
        return None
    submit, wait, run = _known(fields[1]), _known(fields[2]), _known(fields[3])
    cpus = _known(fields[4]) or _known(fields[7])
    limit = _known(fields[8])
    never_started = status == 5 and not run
    return TraceJob(
        fields[0],
        submit,
        None if submit is None or never_started else submit + (wait or 0),
        run,
        None if cpus is None else int(cpus),
        never_started,
        "" if status is None else _STATES.get(int(status), ""),
        "",
        "" if fields[11] == "-1" else f"user{fields[11]}",
        partitions.get(fields[15], fields[15]),
        queues.get(fields[14], fields[14]),
        int(limit) if limit else None,
        {},
        account="" if fields[12] == "-1" else f"group{fields[12]}",
    )
