"""`releasable report`: totals and a timeline from an event log."""

from pathlib import Path

import click

from slurm_releasable.cli._output import FILE, Output, check_outputs, output_options
from slurm_releasable.report.from_events import run_from_log


@click.command("report")
@click.argument("log", type=FILE)
@output_options
def command(
    log: Path, html: Path | None, csv: Path | None, jobs_csv: Path | None, as_json: bool
) -> None:
    """Draw the totals and the timeline of the plugin's event log.

    With no output option, the page goes to LOG's name with .html added, in the current folder.
    """
    if not (html or csv or jobs_csv or as_json):
        html = Path(f"{log.name}.html")
    check_outputs([html, csv, jobs_csv], [log])
    Output(html, csv, jobs_csv, as_json).write([run_from_log(log)], f"Handovers in {log.name}")
