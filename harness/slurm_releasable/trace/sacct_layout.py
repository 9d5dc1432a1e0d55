"""Find out how a sacct text file is laid out: delimiter or widths, header, columns."""

import csv
import re
import statistics
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from slurm_releasable.errors import InputError
from slurm_releasable.trace import sacct_columns
from slurm_releasable.trace.model import Trace
from slurm_releasable.trace.sacct_columns import canonical, is_header

_HEADER_WITHIN_LINES = 50
_SAMPLE_ROWS = 400
_RULE = re.compile(r" *-+( +-+)* *")
_USUAL_DELIMITERS = ("|", "\t", ";", ",")
_DEFAULT_COLUMNS = ["JobID", "JobName", "Partition", "Account", "AllocCPUS", "State", "ExitCode"]
_BESIDE_A_HEADING = re.compile(r"(?:JobID(?:Raw)?|Submit|Start|State)([^A-Za-z\"]+)", re.I)


@dataclass
class Layout:
    """Either `delimiter` or `widths` is set."""

    columns: list[str]
    delimiter: str = ""
    widths: list[slice] = field(default_factory=list)
    header_line: int = 0
    quoted: bool = False


def split(line: str, delimiter: str, quoted: bool) -> list[str]:
    if quoted and '"' in line:
        try:
            return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
        except csv.Error:
            pass
    return line.split(delimiter)


def cut(line: str, widths: Sequence[slice]) -> list[str]:
    if line.isascii():
        return [line[width].strip() for width in widths]
    data = line.encode(errors="replace")  # sacct pads to a number of bytes
    if any(data[width.stop : width.stop + 1].strip() for width in widths[:-1]):
        return [line[width].strip() for width in widths]
    return [data[width].decode(errors="replace").strip() for width in widths]


def find_layout(
    trace: Trace, sample: Sequence[str], columns: str | None, delimiter: str | None
) -> Layout:
    delimiter = {"\\t": "\t", "tab": "\t"}.get(delimiter or "", delimiter)
    given = (
        [canonical(name) for name in re.split(r"\s*[,|]\s*|\s+", columns.strip())]
        if columns
        else []
    )
    layout = _from_header(sample, delimiter)
    if layout is None:
        layout = _without_header(trace, sample, given, delimiter)
    elif given and len(given) == len([name for name in layout.columns if name]):
        layout.columns[: len(given)] = given
    elif given:
        cause = f"--columns names {len(given)} columns, but the header has {len(layout.columns)}"
        raise InputError(cause, trace.path, layout.header_line)
    return layout


def _is_quoted(sample: Sequence[str], delimiter: str) -> bool:
    """sacct never quotes, but a spreadsheet that has saved the file does."""
    if len(delimiter) != 1 or delimiter == '"':
        return False
    return delimiter in ",;\t" or all(line.startswith('"') for line in sample[:3] if line)


def _from_header(sample: Sequence[str], delimiter: str | None) -> Layout | None:
    for number, line in enumerate(sample[:_HEADER_WITHIN_LINES], 1):
        rule = next((each for each in sample[number : number + 2] if each.strip()), "")
        if not delimiter and _RULE.fullmatch(rule):
            widths = _widths([match.end() for match in re.finditer("-+", rule)])
            names = [canonical(cell, may_be_cut=True) for cell in cut(line, widths)]
            if is_header(names):
                return Layout(names, widths=widths, header_line=number)
        seen = [mark.strip(" ") or " " for mark in _BESIDE_A_HEADING.findall(line[:5000])]
        marks = [delimiter] if delimiter else [*seen, *_USUAL_DELIMITERS]
        candidates = [(split(line, mark, _is_quoted([line], mark)), mark) for mark in marks]
        headers = [(cells, mark) for cells, mark in candidates if is_header(cells)]
        if not headers:
            continue
        cells, mark = max(headers, key=lambda header: len(list(filter(None, header[0]))))
        if mark == " " and "  " in line and not delimiter:
            widths = _gutters([line, *sample[number:]])
            return Layout([canonical(c) for c in cut(line, widths)], "", widths, number)
        names = [canonical(cell) for cell in cells]
        return Layout(names, mark, header_line=number, quoted=_is_quoted([line], mark))
    return None


def _widths(ends: Sequence[int]) -> list[slice]:
    """The last column takes the rest of the line."""
    return [slice(start, end) for start, end in zip([0, *ends], [*ends[:-1], None], strict=False)]


def _gutters(sample: Sequence[str]) -> list[slice]:
    """Columns end where every line has a space."""
    lines = [line[:5000] for line in sample[:_SAMPLE_ROWS] if line.isascii()]
    used = {position for line in lines for position, char in enumerate(line) if char != " "}
    return _widths(sorted(position + 1 for position in used if position + 1 not in used))


def _without_header(
    trace: Trace, sample: Sequence[str], given: list[str], delimiter: str | None
) -> Layout:
    lines = [line for line in sample[:_SAMPLE_ROWS] if re.search(r"\d", line)]
    # Titles and the tails of broken lines are much shorter than records.
    typical = statistics.median_high(map(len, lines or [""]))
    lines = [line for line in lines if len(line) * 3 > typical] or [""]
    delimiter = delimiter or _likely_delimiter(lines)
    if delimiter:
        layout = Layout(given, delimiter, quoted=_is_quoted(lines, delimiter))
        rows = [split(line, delimiter, layout.quoted) for line in lines]
    else:
        layout = Layout(given, widths=_gutters(lines))
        rows = [cut(line, layout.widths) for line in lines]
    sizes = Counter(len(row) for row in rows)
    usual = sizes.most_common(1)[0][0]
    if not given:
        layout.columns = _guess(trace, [row for row in rows if len(row) == usual])
    elif delimiter and all(
        len(row) > len(given) and not row[-1] for row in rows if len(row) >= usual
    ):
        given.append("")  # --parsable ends each line with the delimiter
    elif usual != len(given) and (
        len(given) not in sizes and (delimiter != "," or usual < len(given))
    ):
        cause = f"--columns names {len(given)} columns, but the lines have {usual}"
        raise InputError(cause, trace.path)
    return layout


def _likely_delimiter(lines: Sequence[str]) -> str:
    def in_most_lines(mark: str) -> bool:
        return sum(mark in line for line in lines) > len(lines) / 2

    after_id = Counter(
        match[1]
        for line in lines
        if (match := re.match(r"\d+(?:_\d+)?(?:\.\w+)?([^\w\s.:\[+-]+)", line))
    )
    odd = [mark for mark, _ in after_id.most_common(1) if mark.strip("|;,")]
    padded = in_most_lines("   ")
    usual = [mark for mark in _USUAL_DELIMITERS if mark != "," or not padded]
    return next(filter(in_most_lines, [*odd, *usual]), "")


def _guess(trace: Trace, rows: Sequence[Sequence[str]]) -> list[str]:
    names = sacct_columns.guess(rows) if rows[0] else []
    if "JobID" not in names or not {"State", *sacct_columns.TIMES} & set(names):
        raise InputError(
            "not a trace that this program knows (sacct text or JSON, SWF, event log); for sacct "
            "text with no header, give --columns as in sacct's --format, and perhaps --delimiter",
            trace.path,
        )
    if names[:7] == ["JobID", "", "", "", "", "State", ""] and not any(names[7:]):
        names[:7] = _DEFAULT_COLUMNS
    guessed = ", ".join(f"{number}={name}" for number, name in enumerate(names, 1) if name)
    trace.note(f"the file has no header, so columns were guessed ({guessed}); --columns names them")
    return names
