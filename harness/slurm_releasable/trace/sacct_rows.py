"""Turn sacct's lines into rows, though it neither quotes nor escapes what users wrote."""

import math
import re
from collections import deque
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from slurm_releasable.trace import sacct_columns
from slurm_releasable.trace.model import Trace
from slurm_releasable.trace.sacct_layout import Layout, cut, split

Row = tuple[int, list[str]]

_MOST_LINES_IN_A_RECORD = 100
_MOST_READINGS = 100_000
_MOST_REMEMBERED = 10_000
_NO_VALUE = "|[A-Za-z_/]*"
_SHAPES = {
    **dict.fromkeys(("JobID", "JobIDRaw"), sacct_columns.JOB_ID),
    **dict.fromkeys(
        sacct_columns.TIMES, r"\d{9,10}|0|\d+[-/.]\d+[-/.]\d+[T ][\d:.+Z-]+" + _NO_VALUE
    ),
    **dict.fromkeys(sacct_columns.DURATIONS, r"[\d:.-]+" + _NO_VALUE),
    **dict.fromkeys(sacct_columns.COUNTS, r"[\d.]*[KM]?"),
    "State": r"[A-Za-z_]+(?: by \d+)?",
    "ExitCode": r"(?:\d+:\d+)?",
}
_WORDS = ("User", "Partition", "QOS", "Account")


def fixed_rows(trace: Trace, layout: Layout, lines: Iterator[tuple[int, str]]) -> Iterator[Row]:
    """A newline in a name breaks a line in two, and takes up one place of the column."""
    last_start = layout.widths[-1].start
    name = layout.widths[layout.columns.index("JobName")] if "JobName" in layout.columns else None
    pending: tuple[int, str] | None = None
    for number, line in lines:
        if pending:
            joined = f"{pending[1]}\n{line}"
            if all(joined[w.stop : w.stop + 1] in " " for w in layout.widths[:-1]) and (
                len(line) <= last_start
            ):
                number, line = pending[0], joined
            else:
                yield pending[0], cut(pending[1], layout.widths)
            pending = None
        if not line.strip(" -\x1a"):
            continue
        if name and name.stop and name.start < len(line) < name.stop:
            pending = number, line
        else:
            yield number, cut(line, layout.widths)
    if pending:
        yield pending[0], cut(pending[1], layout.widths)


class _Line(NamedTuple):
    number: int
    text: str
    cells: list[str]


class DelimitedRows:
    """Lines with the right number of cells pass straight through. Any other line, and the one
    before it, is matched against what each column can hold, alone or with the lines after it.
    """

    def __init__(self, trace: Trace, layout: Layout) -> None:
        self._trace = trace
        self._layout = layout
        columns = layout.columns
        self._size = len(columns)
        self._stretchy = [i for i, name in enumerate(columns) if self._can_stretch(name)]
        self._words = [i for i, name in enumerate(columns) if name in _WORDS]
        self._seen: set[tuple[int, str]] = set()
        self._has_joined = False
        self._leading_shapes = [
            (index, re.compile(_SHAPES[name]))
            for index, name in enumerate(columns[: min(self._stretchy, default=0)])
            if name in _SHAPES
        ]
        self._readings = [self._pattern(lazy) for lazy in ("?", "")]

    def _can_stretch(self, name: str) -> bool:
        lists = sacct_columns.LISTS if self._layout.delimiter == "," else ()
        # With guessed columns, any unnamed one may be the job's name.
        unnamed = not name and self._layout.columns.count("") > 1
        return name in sacct_columns.FREE_TEXT or name in lists or unnamed

    def _pattern(self, lazy: str) -> re.Pattern[str]:
        """One group a column. Any delimiter is replaced by a zero byte before matching."""
        comma = self._layout.delimiter == ","
        groups = []
        for name in self._layout.columns:
            if comma and name in sacct_columns.TRES:
                # Two lists side by side part where billing or cpu comes again.
                item = r"[^\0\n=]++=[^\0\n]*+"
                groups.append(rf"|(?:billing=\d+\0)?{item}(?:\0(?!billing=|cpu=){item})*")
            elif comma and name.startswith("TRESUsage"):
                groups.append(r"|[^\0]*+(?:\0(?!cpu=)[^\0=]++=[^\0]*+)*")
            elif comma and name == "JobID":
                groups.append(sacct_columns.JOB_ID.replace(",%", r"\x00%"))
            elif self._can_stretch(name):
                one_line = name in (*sacct_columns.ONE_LINE, *sacct_columns.LISTS)
                piece = r"[^\0\n]*+" if one_line else r"[^\0]*+"
                groups.append(rf"{piece}(?:\0{piece})*{lazy}")
            else:
                groups.append(_SHAPES.get(name, r"[^\0\n]*+"))
        return re.compile(r"\0".join(f"({group})" for group in groups))

    def read(self, lines: Iterator[tuple[int, str]]) -> Iterator[Row]:
        delimiter, quoted, size = self._layout.delimiter, self._layout.quoted, self._size
        blank = delimiter + " \t\x1a"
        plain: tuple[int, str, list[str]] | None = None
        doubtful: deque[_Line] = deque()
        for number, text in lines:
            cells = split(text, delimiter, True) if quoted else text.split(delimiter)
            if not (cells[0].isalnum() or text.strip(blank)):
                continue
            if len(cells) == size and not doubtful:
                if plain:
                    yield plain[0], plain[2]
                if number < _MOST_REMEMBERED:
                    self._seen.update((index, cells[index]) for index in self._words)
                plain = number, text, cells
                continue
            if plain:
                doubtful.append(_Line(*plain))
                plain = None
            doubtful.append(_Line(number, text, cells))
            if len(doubtful) > 2 and len(cells) == len(doubtful[-2].cells) == size:
                while len(doubtful) > 1:
                    yield from self._take(doubtful)
                plain = doubtful.pop() if doubtful else None
            elif len(doubtful) > _MOST_LINES_IN_A_RECORD:
                yield from self._take(doubtful)
        if plain:
            yield plain[0], plain[2]
        while doubtful:
            yield from self._take(doubtful)

    def _take(self, lines: deque[_Line]) -> Iterator[Row]:
        """Remove one record, or one bad line, from the front."""
        first = lines.popleft()
        text = first.text
        row = self._align(text)
        if row is None and self._may_begin_record(first.cells):
            for count, line in enumerate(lines, 1):
                if self._leading_shapes and self._align(line.text):
                    break  # a whole record, so the first line was cut short
                text += f"\n{line.text}"
                if row := self._align(text):
                    for _ in range(count):
                        lines.popleft()
                    break
        if row is None:
            yield from self._as_it_is(first)
            return
        # A spreadsheet would have quoted a name that goes on in the next line.
        is_whole = len(first.cells) == self._size != first.text.count(self._layout.delimiter) + 1
        rest = [] if is_whole else [line.text for line in takewhile(self._is_fragment, lines)]
        while rest and not (longer := self._align("\n".join([text, *rest]))):
            rest.pop()
        if rest and not self._has_joined:
            self._has_joined = True
            self._trace.note(
                "lines that are no record were read as the rest of the name above them "
                f"(first: line {lines[0].number}, {rest[0][:80]!r})"
            )
        for _ in rest:
            row = longer or row
            lines.popleft()
        yield first.number, row

    def _as_it_is(self, line: _Line) -> Iterator[Row]:
        missing = self._layout.columns[len(line.cells) :]
        if any(missing):
            self._trace.skip("the line has too few columns", line.number, line.text)
        elif any(line.cells[self._size :]):
            self._trace.skip("the line has too many columns", line.number, line.text)
        else:  # an editor may have trimmed or added empty cells at the end
            yield line.number, (line.cells + missing)[: self._size]

    def _may_begin_record(self, cells: list[str]) -> bool:
        """Whether a line gets as far as a column that can hold a newline."""
        if not self._stretchy or len(cells) <= self._stretchy[0]:
            return False
        return all(shape.fullmatch(cells[index]) for index, shape in self._leading_shapes)

    def _is_fragment(self, line: _Line) -> bool:
        cells = line.cells
        if len(cells) >= self._size or self._may_begin_record(cells):
            return False
        # A record that was cut short is reported, not taken for the rest of a name.
        reached = [shape.fullmatch(cells[i]) for i, shape in self._leading_shapes if i < len(cells)]
        return len(reached) < 3 or not all(reached)

    def _align(self, text: str) -> list[str] | None:
        """Give the surplus delimiters to the columns that can hold them."""
        delimiter = self._layout.delimiter
        cells = split(text, delimiter, self._layout.quoted)
        if len(cells) == self._size and cells != text.split(delimiter):
            return cells  # a spreadsheet has quoted what needs it
        marked = text.replace("\0", "").replace(delimiter, "\0")
        surplus = marked.count("\0") + 1 - self._size
        choices = max(len(self._stretchy) - 1, 0)
        if surplus < 0 or math.comb(surplus + choices, choices) > _MOST_READINGS:
            return None
        matches = (reading.fullmatch(marked) for reading in self._readings[: 1 + bool(choices)])
        rows = [[cell.replace("\0", delimiter) for cell in m.groups()] for m in matches if m]
        if len(rows) < 2 or all(rows[0][index] == rows[1][index] for index in self._words):
            return rows[0] if rows else None
        familiar = [sum((i, row[i]) in self._seen for i in self._words) for row in rows]
        if familiar[0] == familiar[1]:
            self._trace.note(
                "some lines hold the delimiter in a name and can be read in two ways, so their "
                "user, partition or QOS may be wrong; export with another --delimiter"
            )
        return rows[familiar[1] > familiar[0]]
