"""Runs as a table in the terminal."""

from collections.abc import Sequence

from rich.console import Console
from rich.table import Table
from rich.text import Text

from slurm_releasable.report.model import Run
from slurm_releasable.report.totals import comparison_rows, warnings
from slurm_releasable.slurm.text import printable


def print_runs(runs: Sequence[Run], notes: Sequence[str] = ()) -> None:
    console = Console(markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = 200
    table = Table("", box=None, pad_edge=False)
    for run in runs:
        table.add_column(Text(printable(run.label)), justify="right")
    for heading, cells in comparison_rows(runs):
        table.add_row(heading, *cells)
    console.print(table)
    remarks = [*notes, *(f"{run.label}: {note}" for run in runs for note in run.notes)]
    if remarks:
        console.print()
    for remark in remarks:
        console.print(f"Note: {printable(remark)}", soft_wrap=True)
    for run in runs:
        for warning in warnings(run):
            line = printable(f"Warning: {run.label}: {warning}")
            console.print(line, style="bold red", soft_wrap=True)
