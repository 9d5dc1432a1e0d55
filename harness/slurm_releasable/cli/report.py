"""`releasable report`: totals and a timeline from an event log."""

import time
from pathlib import Path

import click

from slurm_releasable.cli import _output
from slurm_releasable.report.from_events import run_from_log
from slurm_releasable.report.totals import totals


@click.command("report")
@click.argument("log", type=_output.FILE)
@click.option("--until-now", is_flag=True, help="Count up to now, not only to the log's last line.")
@_output.output_options
@_output.accounts_csv_option
def command(
    log: Path,
    until_now: bool,
    html: Path | None,
    csv: Path | None,
    jobs_csv: Path | None,
    accounts_csv: Path | None,
    as_json: bool,
) -> None:
    """Show the handovers and the use of tokens in the plugin's event log.

    With no output option, the page goes to LOG's name with .html added, in the current folder.
    """
    if not (html or csv or jobs_csv or accounts_csv or as_json):
        html = Path(f"{log.name}.html")
    _output.check_outputs([html, csv, jobs_csv, accounts_csv], [log])
    output = _output.Output(html, csv, jobs_csv, as_json, accounts_csv)
    run = run_from_log(log, until=time.time() if until_now else None)
    if not until_now and totals(run).unfinished_jobs:
        run.notes.append("unfinished jobs count up to the log's last line; see --until-now")
    output.write([run], f"Handovers in {log.name}")
