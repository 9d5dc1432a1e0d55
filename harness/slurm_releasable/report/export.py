"""Runs as JSON and CSV."""

import contextlib
import csv
import dataclasses
import itertools
import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import IO, Any

from slurm_releasable.errors import InputError
from slurm_releasable.report.breakdown import AccountUse, Use, breakdown, use_of
from slurm_releasable.report.model import JobHistory, Run
from slurm_releasable.report.observed import observed
from slurm_releasable.report.totals import Totals, totals
from slurm_releasable.report.wording import moment

VERSION = 1
_JOB_FIELDS = (
    *("id", "name", "user", "partition", "rank", "urgent", "cpus", "tokens", "state"),
    *("submit", "start", "end"),
)
_JOB_COLUMNS = (
    *(*_JOB_FIELDS, "run_seconds", "suspended_seconds", "lost_seconds", "account", "submit_date"),
    *("token_hours", "idle_token_hours", "unrequested_token_hours"),
)

Rows = Iterable[Sequence[Any]]


def json_pieces(runs: Sequence[Run], notes: Sequence[str] = ()) -> Iterator[str]:
    """One JSON object, a job at a time."""
    yield f'{{"version": {VERSION}, "notes": {json.dumps(list(notes))}, "runs": {{'
    for number, run in enumerate(runs):
        yield f"{', ' if number else ''}{json.dumps(run.label)}: "
        jobs = (
            _job(run, job) | {"spans": [[s.activity, s.start, s.end] for s in job.spans]}
            for job in run.jobs
        )
        yield from with_jobs(_rounded(_run(run)), map(_rounded, jobs))
    yield "}}\n"


def with_jobs(fields: dict[str, Any], jobs: Iterable[dict[str, Any]]) -> Iterator[str]:
    """The fields and "jobs" as JSON, without all the jobs in memory at once."""
    encode = json.JSONEncoder(separators=(",", ":")).encode
    yield encode(fields | {"jobs": []}).removesuffix("]}")
    for number, job in enumerate(jobs):
        yield ("," if number else "") + encode(job)
    yield "]}"


def _run(run: Run) -> dict[str, Any]:
    seen = observed(run)
    return {
        "totals": dataclasses.asdict(totals(run)),
        "fidelity": dataclasses.asdict(run.fidelity) if run.fidelity else None,
        "violations": run.violations,
        "interrupted": run.interrupted,
        "notes": run.notes,
        "origin": run.origin,
        "pools": run.pools,
        **dataclasses.asdict(breakdown(run)),
        "observed": seen and dataclasses.asdict(seen),
        "preemptions": [dataclasses.asdict(preemption) for preemption in run.preemptions],
    }


def _job(run: Run, job: JobHistory) -> dict[str, Any]:
    use = Use()
    for resource in job.tokens:
        use.add(use_of(job, resource))
    submitted = None if run.origin is None else moment(run.origin + job.submit)
    return {name: getattr(job, name) for name in _JOB_FIELDS} | {
        "run_seconds": job.seconds("running"),
        "suspended_seconds": job.seconds("suspended"),
        "lost_seconds": job.seconds("lost"),
        "account": job.account,
        "submit_date": submitted and submitted.isoformat()[:19],
        "token_hours": use.token_hours,
        "idle_token_hours": use.idle_token_hours,
        "unrequested_token_hours": use.unrequested_token_hours,
    }


def _rounded(value: Any) -> Any:
    if isinstance(value, float):
        return round(value, 3)
    if isinstance(value, dict):
        return {key: _rounded(item) for key, item in value.items()}
    return [_rounded(item) for item in value] if isinstance(value, list) else value


def totals_rows(runs: Sequence[Run]) -> Rows:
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
    return rows


def job_rows(runs: Sequence[Run]) -> Rows:
    """A row for each job of each run."""
    rows = ([run.label, *_job(run, job).values()] for run in runs for job in run.jobs)
    return itertools.chain([["run", *_JOB_COLUMNS]], rows)


def account_rows(runs: Sequence[Run]) -> Rows:
    """A row for each account and resource of each run."""
    yield ["run", *(field.name for field in dataclasses.fields(AccountUse))]
    for run in runs:
        yield from ([run.label, *dataclasses.astuple(each)] for each in breakdown(run).accounts)


def write_csv(path: Path, rows: Rows) -> None:
    # Without the byte order mark, spreadsheets read UTF-8 names in the local code page.
    with _writing(path, "utf-8-sig") as file:
        csv.writer(file).writerows([_cell(value) for value in row] for row in rows)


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


def write_text(path: Path, text: str | Iterable[str]) -> None:
    with _writing(path, "utf-8") as file:
        file.writelines([text] if isinstance(text, str) else text)


@contextlib.contextmanager
def _writing(path: Path, encoding: str) -> Iterator[IO[str]]:
    try:
        with path.open("w", encoding=encoding, errors="replace", newline="") as file:
            yield file
    except OSError as error:
        raise InputError(f"cannot be written: {error.strerror}", path) from error
