"""The output options that `replay` and `report` share."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import click

from slurm_releasable.errors import InputError
from slurm_releasable.report import export
from slurm_releasable.report.model import Run
from slurm_releasable.report.page import write_page
from slurm_releasable.report.terminal import print_runs

_Command = TypeVar("_Command", bound=Callable[..., object])
FILE = click.Path(dir_okay=False, path_type=Path)
accounts_csv_option = click.option(
    "--accounts-csv", type=FILE, help="Write each account's token-hours to this file."
)


def output_options(command: _Command) -> _Command:
    for option in (
        click.option("--json", "as_json", is_flag=True, help="Print JSON instead of a table."),
        click.option("--jobs-csv", type=FILE, help="Write a row for each job to this file."),
        click.option("--csv", type=FILE, help="Write the totals to this file."),
        click.option("--html", type=FILE, help="Write the page with the timeline to this file."),
    ):
        command = option(command)
    return command


def check_outputs(outputs: Sequence[Path | None], inputs: Sequence[Path | None]) -> None:
    taken = {path.resolve() for path in inputs if path}
    for path in filter(None, outputs):
        if path.resolve() in taken:
            raise InputError("is already an input or an output of this command", path)
        taken.add(path.resolve())
        export.check_writable(path)


@dataclass(frozen=True)
class Output:
    html: Path | None
    csv: Path | None
    jobs_csv: Path | None
    as_json: bool
    accounts_csv: Path | None = None

    def write(self, runs: Sequence[Run], title: str, notes: Sequence[str] = ()) -> None:
        if self.as_json:
            sys.stdout.writelines(export.json_pieces(runs, notes))
            sys.stdout.flush()
        else:
            print_runs(runs, notes)
        if self.html:
            write_page(self.html, runs, title=title, notes=notes)
        for path, rows in (
            (self.csv, export.totals_rows),
            (self.jobs_csv, export.job_rows),
            (self.accounts_csv, export.account_rows),
        ):
            if path:
                export.write_csv(path, rows(runs))
        for path in filter(None, (self.html, self.csv, self.jobs_csv, self.accounts_csv)):
            click.echo(f"Wrote {path}", err=True)
