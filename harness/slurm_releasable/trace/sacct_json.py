"""`sacct --json`, from Slurm 21.08 on. slurmrestd's answer for accounting jobs is the same."""

import json
import re
from collections.abc import Iterator
from typing import IO, Any

from slurm_releasable.errors import InputError
from slurm_releasable.trace.model import Trace, TraceJob
from slurm_releasable.trace.sacct_messages import without_messages
from slurm_releasable.trace.values import with_licenses, without_totals

MAX_CHARACTERS = 256 * 1024 * 1024
# Slurm's NO_VAL and INFINITE, which releases before 23.02 print as they are.
_NO_VALUE = 0xFFFFFFFE
_SPACE = re.compile(r"\s*")


def read(trace: Trace, head: str, stream: IO[str]) -> Iterator[TraceJob]:
    trace.format = "sacct-json"
    text = head + stream.read(max(0, MAX_CHARACTERS + 1 - len(head)))
    if len(text) > MAX_CHARACTERS:
        raise InputError(
            f"JSON is limited to {MAX_CHARACTERS >> 20} MiB; export with `sacct --parsable2`, "
            "which is far smaller",
            trace.path,
        )
    for position, record in enumerate(_records(trace, without_messages(trace, text)), 1):
        try:
            job = _job(record)
        except (AttributeError, TypeError, ValueError, KeyError, OverflowError):
            trace.skip("the record is not a job as sacct writes it", None, f"record {position}")
            continue
        yield job
        trace.steps += len(steps) if isinstance(steps := record.get("steps"), list) else 0


def _records(trace: Trace, text: str) -> Iterator[Any]:
    """Exports may be joined end to end, or reduced with jq to a list or to one job a line."""
    decoder = json.JSONDecoder(strict=False, object_hook=_slim)
    position = 0
    while position < len(text):
        try:
            document, position = decoder.raw_decode(text, position)
        except json.JSONDecodeError as error:
            raise InputError(f"not valid JSON: {error.msg}", trace.path, error.lineno) from None
        except (RecursionError, ValueError):
            cause = "the JSON is nested too deeply or has too long a number"
            raise InputError(cause, trace.path) from None
        position = _SPACE.match(text, position).end()  # type: ignore[union-attr]
        if isinstance(document, dict):
            if document.get("errors"):
                trace.note("sacct reported errors in this export; it may be incomplete")
            document = [document] if "job_id" in document else document.get("jobs")
        if not isinstance(document, list):
            raise InputError('this JSON is not from `sacct --json`: it has no "jobs"', trace.path)
        yield from document


def _slim(fields: dict[str, Any]) -> Any:
    """Steps are most of an export, and are only counted."""
    return None if "step" in fields and "statistics" in fields else fields


def _number(value: Any) -> int | None:
    if isinstance(value, dict):
        value = value.get("number") if value.get("set") and not value.get("infinite") else None
    return int(value) if value is not None and 0 <= int(value) < _NO_VALUE else None


def _id(record: dict[str, Any]) -> str:
    array, het = record.get("array") or {}, record.get("het") or {}
    if parent := _number(array.get("job_id")):
        if (task := _number(array.get("task_id"))) is not None:
            return f"{parent}_{task}"
        if array.get("task"):
            return f"{parent}_[{array['task']}]"
    if leader := _number(het.get("job_id")):
        return f"{leader}+{_number(het.get('job_offset')) or 0}"
    return str(int(record["job_id"]))


def _tres(items: Any) -> dict[str, int]:
    return {
        "/".join(filter(None, (item["type"], item.get("name")))): count
        for item in items or ()
        if (count := _number(item.get("count")))
    }


def _job(record: dict[str, Any]) -> TraceJob:
    times, all_tres = record["time"], record.get("tres") or {}
    state = record.get("state") or ""
    state = state.get("current", "") if isinstance(state, dict) else state
    if isinstance(state, list):
        state = "REQUEUED" if "REQUEUED" in state else next(iter(state), "")
    start, end = _number(times.get("start")) or None, _number(times.get("end"))
    run = _number(times.get("elapsed"))
    if run is None and start and end:
        run = max(0, end - start - (_number(times.get("suspended")) or 0))
    allocated = _tres(all_tres.get("allocated"))
    # Before 22.05, a job cancelled in the queue has its end as its start.
    if state == "PENDING" or (record.get("nodes") == "None assigned" and not run):
        start = None
    tres = _tres(all_tres.get("requested")) | allocated
    tokens = {name: n for name, n in tres.items() if name.startswith(("license/", "gres/"))}
    limit = _number(times.get("limit"))
    return TraceJob(
        id=_id(record),
        submit=_number(times.get("submission")) or None,
        start=start,
        run_seconds=run,
        cpus=tres.get("cpu") or _number((record.get("required") or {}).get("CPUs")),
        never_started=start is None,
        state=str(state),
        name=str(record.get("name") or ""),
        user=str(record.get("user") or ""),
        partition=str(record.get("partition") or ""),
        qos=str(record.get("qos") or ""),
        time_limit=limit * 60 if limit else None,
        tokens=with_licenses(without_totals(tokens), record.get("licenses") or ""),
        memory_mb=tres.get("mem"),
        nodes=tres.get("node"),
        account=str(record.get("account") or "").strip().lower(),
        eligible=_number(times.get("eligible")) or None,
    )
