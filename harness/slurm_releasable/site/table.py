"""Plain columns of text, which need no library and survive a pipe."""

from collections.abc import Sequence

from slurm_releasable.slurm.text import printable


def format_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    """None is shown as a dash."""
    cells = [list(header)]
    cells += [["-" if cell is None else printable(str(cell)) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)
