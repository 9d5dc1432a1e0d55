"""Runs as tables in the terminal."""

import io
import sys
from collections.abc import Iterable, Sequence
from dataclasses import replace

import rich.table
from rich.console import Console
from rich.text import Text

from slurm_releasable.report.model import Run
from slurm_releasable.report.tables import Table, observed_sentences, run_tables
from slurm_releasable.report.totals import comparison_rows, warnings
from slurm_releasable.slurm.text import printable

_MOST_ROWS = 10


def print_runs(runs: Sequence[Run], notes: Sequence[str] = ()) -> None:
    console = plain_console()
    rows = [[heading, *cells] for heading, cells in comparison_rows(runs)]
    print_table(console, Table("", ["", *(run.label for run in runs)], rows, names=1))
    for run in runs:
        if sentences := observed_sentences(run):
            console.print(f"\n{' '.join(sentences)}")
        for table in run_tables(run, _MOST_ROWS):
            title = f"{table.title}, under {run.label}" if len(runs) > 1 else table.title
            print_table(console, replace(table, title=title))
    print_remarks(
        console,
        [*notes, *(f"{run.label}: {note}" for run in runs for note in run.notes)],
        (f"{run.label}: {warning}" for run in runs for warning in warnings(run)),
    )


def plain_console() -> Console:
    if isinstance(sys.stdout, io.TextIOWrapper):  # the locale may lack the letters of a name
        sys.stdout.reconfigure(errors="backslashreplace")
    console = Console(markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = 200
    return console


def print_table(console: Console, table: Table) -> None:
    if table.title:
        console.print(f"\n{printable(table.title)}", style="bold")
    drawn = rich.table.Table(box=None, pad_edge=False)
    columns = [list(map(printable, each)) for each in zip(table.headings, *table.rows, strict=True)]
    is_tight = sum(max(map(len, column)) + 2 for column in columns) - 2 > console.width
    for number, (heading, *cells) in enumerate(columns):
        if number < table.names:
            drawn.add_column(Text(heading), overflow="fold")
            continue
        # Where room is short, headings and names wrap, but no figure does.
        width = max(map(len, ["", *heading.split(), *cells])) if is_tight else None
        drawn.add_column(Text(heading), justify="right", width=width, overflow="fold")
    for row in zip(*(cells for _, *cells in columns), strict=True):
        drawn.add_row(*map(Text, row))
    console.print(drawn)
    if table.note:
        console.print(printable(table.note), style="dim")


def print_remarks(console: Console, notes: Sequence[str], warned: Iterable[str]) -> None:
    if notes:
        console.print()
    for note in notes:
        console.print(f"Note: {printable(note)}", soft_wrap=True)
    for warning in warned:
        console.print(f"Warning: {printable(warning)}", style="bold red", soft_wrap=True)
