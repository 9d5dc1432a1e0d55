"""Runs as JSON and CSV."""

import csv
import dataclasses
import io
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from slurm_releasable.errors import InputError
from slurm_releasable.report.model import JobHistory, Run
from slurm_releasable.report.totals import Totals, totals

VERSION = 1
_JOB_COLUMNS = (
    *("id", "name", "user", "partition", "rank", "urgent", "cpus", "tokens", "state"),
    *("submit", "start", "end", "run_seconds", "suspended_seconds", "lost_seconds"),
)


def as_json(runs: Sequence[Run], notes: Sequence[str] = ()) -> dict[str, Any]:
    document = {
        "version": VERSION,
        "notes": list(notes),
        "runs": {run.label: _run(run) for run in runs},
    }
    rounded: dict[str, Any] = _rounded(document)
    return rounded


def _run(run: Run) -> dict[str, Any]:
    return {
        "totals": dataclasses.asdict(totals(run)),
        "fidelity": dataclasses.asdict(run.fidelity) if run.fidelity else None,
        "violations": run.violations,
        "interrupted": run.interrupted,
        "notes": run.notes,
        "pools": run.pools,
        "preemptions": [dataclasses.asdict(preemption) for preemption in run.preemptions],
        "jobs": [
            _job(job) | {"spans": [[span.activity, span.start, span.end] for span in job.spans]}
            for job in run.jobs
        ],
    }


def _job(job: JobHistory) -> dict[str, Any]:
    return {name: getattr(job, name) for name in _JOB_COLUMNS[:-3]} | {
        "run_seconds": job.seconds("running"),
        "suspended_seconds": job.seconds("suspended"),
        "lost_seconds": job.seconds("lost"),
    }


def _rounded(value: Any) -> Any:
    if isinstance(value, float):
        return round(value, 3)
    if isinstance(value, dict):
        return {key: _rounded(item) for key, item in value.items()}
    return [_rounded(item) for item in value] if isinstance(value, list) else value


def totals_csv(runs: Sequence[Run]) -> str:
    """A row for each run, with its fidelity."""
    names = [field.name for field in dataclasses.fields(Totals)]
    lags = [
        (key, part) for key in ("submit", "launch", "finish", "start") for part in ("mean", "worst")
    ]
    rows: list[list[Any]] = [
        ["run", *names, "violations", *(f"{key}_error_{part}" for key, part in lags), "warning"]
    ]
    for run in runs:
        errors = run.fidelity.errors if run.fidelity else {}
        rows.append(
            [
                run.label,
                *dataclasses.astuple(totals(run)),
                len(run.violations),
                *(getattr(errors.get(key), part, None) for key, part in lags),
                run.fidelity.warning if run.fidelity else None,
            ]
        )
    return _csv(rows)


def jobs_csv(runs: Sequence[Run]) -> str:
    """A row for each job of each run."""
    rows = ([run.label, *_job(job).values()] for run in runs for job in run.jobs)
    return _csv([["run", *_JOB_COLUMNS], *rows])


def _csv(rows: Iterable[Sequence[Any]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows([_cell(value) for value in row] for row in rows)
    # Without the byte order mark, spreadsheets read UTF-8 names in the local code page.
    return "\ufeff" + text.getvalue()


def _cell(value: Any) -> Any:
    if isinstance(value, dict):
        value = ",".join(f"{resource}={count}" for resource, count in value.items())
    if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")):
        return f"'{value}"  # a spreadsheet would run it as a formula
    return _rounded(value)


def check_writable(path: Path) -> None:
    """Refuse a bad output path before the long work whose result it is to hold."""
    existed = path.exists()
    try:
        path.open("a").close()
    except OSError as error:
        raise InputError(f"cannot be written: {error.strerror}", path) from error
    if not existed:
        path.unlink()


def write_text(path: Path, text: str) -> None:
    try:
        path.write_text(text, encoding="utf-8", errors="replace", newline="")
    except OSError as error:
        raise InputError(f"cannot be written: {error.strerror}", path) from error
