"""`releasable trace`: what a trace holds."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from slurm_releasable.cli._trace_options import trace_options
from slurm_releasable.report.wording import date, duration
from slurm_releasable.slurm.text import printable
from slurm_releasable.trace.model import Trace
from slurm_releasable.trace.reader import read_jobs
from slurm_releasable.trace.summary import missing_columns_message, summarize

_MOST_LISTED = 12


@click.command("trace")
@trace_options
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def command(file: Path, columns: str | None, delimiter: str | None, as_json: bool) -> None:
    """Say what a trace holds.

    FILE is sacct's text or JSON, the Standard Workload Format or the plugin's event log, plain or
    gzipped; - is standard input. Without it, the bundled trace is read.
    """
    trace = Trace(file)
    summary = summarize(trace, read_jobs(trace, columns, delimiter))
    if as_json:
        click.echo(json.dumps(summary, indent=2))
        return
    for heading, text in _lines(trace, summary):
        if text:
            click.echo(f"{heading:<12}{printable(text)}")


def _counts(counts: dict[str, int]) -> str:
    listed = [f"{name} {count:,}" for name, count in counts.items()]
    more = f" and {len(listed) - _MOST_LISTED} more" if len(listed) > _MOST_LISTED else ""
    return ", ".join(listed[:_MOST_LISTED]) + more


def _when(trace: Trace, time: str | float) -> str:
    epoch = None if isinstance(time, str) else trace.date_of(time)
    return str(time) if epoch is None else date(epoch, trace.zone)


def _lines(trace: Trace, summary: dict[str, Any]) -> Iterator[tuple[str, str | None]]:
    yield "Format", summary["format"]
    yield "Credit", summary["credit"]
    yield "Jobs", "{jobs:,} (and {steps:,} steps; {skipped:,} skipped)".format(**summary)
    if summary["span_seconds"] is not None:
        span = duration(summary["span_seconds"])
        first, last = (_when(trace, summary[key]) for key in ("earliest_submit", "latest_submit"))
        yield "Submitted", f"{first} to {last} ({span})"
    work, cpus = summary["core_hours"], summary["most_cpus"]
    hours = "unknown" if work is None else f"{work:,} core-hours"
    yield "Work", hours + (f"; at most {cpus:,} CPUs" if cpus else "")
    yield "States", _counts(summary["states"])
    yield "Partitions", _counts(summary["partitions"])
    yield "QOS", _counts(summary["qos"])
    yield "Accounts", _counts(summary["accounts"])
    for name, use in summary["resources"].items():
        text = f"{name}: {use['jobs']:,} jobs, at most {use['most']:,} each"
        yield "Tokens" if use["tokens"] else "Devices", text
    if trace.missing:
        yield "Replay", missing_columns_message(trace)
    else:
        left_out = _counts(summary["not_replayable"])
        yield "Replay", f"{summary['replayable']:,} jobs" + (left_out and f"; left out: {left_out}")
    for note in summary["notes"]:
        yield "Note", note
