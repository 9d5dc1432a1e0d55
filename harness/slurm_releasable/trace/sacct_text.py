"""sacct's text output: parsable with any delimiter or of fixed width, with any columns."""

import functools
import itertools
import re
from collections.abc import Callable, Iterator, Sequence
from operator import itemgetter

from slurm_releasable.errors import InputError
from slurm_releasable.trace import sacct_columns, values
from slurm_releasable.trace.model import Trace, TraceJob
from slurm_releasable.trace.sacct_layout import Layout, find_layout
from slurm_releasable.trace.sacct_rows import DelimitedRows, Row, fixed_rows

_IS_ID = re.compile(sacct_columns.JOB_ID).fullmatch
_STEP_NAMES = ("batch", "extern", "interactive")
_SHORT_STATES = {
    **{"CA": "CANCELLED", "CD": "COMPLETED", "F": "FAILED", "PD": "PENDING", "R": "RUNNING"},
    **{"OUT_OF_ME": "OUT_OF_MEMORY", "RQ": "REQUEUED", "S": "SUSPENDED", "TO": "TIMEOUT"},
}
# What a job is made from, each with the columns that can give it, the best first.
_SOURCES = (
    ("JobID", "JobIDRaw"),
    ("Submit", "Eligible"),
    ("Start",),
    ("End",),
    ("ElapsedRaw", "Elapsed"),
    ("Suspended",),
    ("AllocCPUS", "NCPUS"),
    ("ReqCPUS",),
    ("NNodes", "AllocNodes", "ReqNodes"),
    ("AllocTRES",),
    ("ReqTRES",),
    ("Licenses",),
    ("Timelimit", "TimelimitRaw"),
    ("State",),
    ("JobName",),
    ("User", "UID"),
    ("Partition",),
    ("QOS",),
    ("NodeList",),
    ("Account",),
    ("Eligible",),
    ("CPUTimeRAW", "CPUTime"),
)
_READERS: dict[str, Callable[[str], object]] = {
    **dict.fromkeys(sacct_columns.TIMES, values.read_time),
    **dict.fromkeys(sacct_columns.COUNTS, values.read_count),
    **dict.fromkeys(sacct_columns.TRES, values.read_tres),
    **dict.fromkeys(("Elapsed", "Suspended", "CPUTime"), values.read_elapsed),
    **dict.fromkeys(("Timelimit", "TimelimitRaw"), values.read_limit),
    "Licenses": values.read_licenses,
}


def read(
    trace: Trace,
    sample: Sequence[str],
    lines: Iterator[tuple[int, str]],
    columns: str | None,
    delimiter: str | None,
) -> Iterator[TraceJob]:
    layout = find_layout(trace, sample, columns, delimiter)
    trace.format = "sacct-fixed-width"
    if layout.delimiter:
        trailing = not layout.columns[-1] and sample[layout.header_line - 1].endswith(
            layout.delimiter
        )
        trace.format = "sacct-parsable" if trailing else "sacct-parsable2"
    trace.layout = {
        "delimiter": layout.delimiter or None,
        "header": bool(layout.header_line),
        "columns": list(layout.columns),
    }
    trace.missing = sacct_columns.missing_for_replay(layout.columns)
    trace.job_line = _job_line(layout)
    for number, line in itertools.islice(lines, layout.header_line):
        if number < layout.header_line and line.strip(layout.delimiter + " "):
            trace.skip("text before the header", number, line)
    if layout.delimiter:
        rows = DelimitedRows(trace, layout).read(lines)
    else:
        rows = fixed_rows(trace, layout, lines)
    return _JobBuilder(trace, layout.columns, cuts_values=not layout.delimiter).read(rows)


def _job_line(layout: Layout) -> str | None:
    """Up to the end of an id that is not a step's."""
    name = next((name for name in _SOURCES[0] if name in layout.columns), None)
    if name is None:
        return None
    place, job = layout.columns.index(name), r"\d++(?:[_+]\d++)?+"
    if not layout.delimiter:
        return rf".{{{layout.widths[place].start}}} *+{job}(?!\S)"
    mark = re.escape(layout.delimiter)
    return rf"(?:[^{mark}\n]*+{mark})" * place + rf'"?{job}"?(?={mark}|\n)'


@functools.lru_cache(maxsize=1024)
def _state(text: str) -> str:
    word = text.strip().upper().partition(" ")[0].rstrip("+")
    return _SHORT_STATES.get(word, word)


class _JobBuilder:
    def __init__(self, trace: Trace, columns: list[str], cuts_values: bool) -> None:
        self._trace = trace
        self._columns = columns
        self._cuts_values = cuts_values
        # A column that the file lacks is read from an empty cell, added at each row's end.
        indexes = [
            next((columns.index(name) for name in names if name in columns), -1)
            for names in _SOURCES
        ]
        self._id = indexes[0]
        self._pick = itemgetter(*indexes[1:])
        self._has_start = "Start" in columns
        self._has_owner = bool({"User", "Partition"} & set(columns))
        self._clock_known = False
        if self._id < 0:
            trace.note(
                "the file has no JobID, so jobs are numbered by line, and steps told by their name"
            )

    def read(self, rows: Iterator[Row]) -> Iterator[TraceJob]:
        trace, id_column = self._trace, self._id
        for number, cells in rows:
            job_id = cells[id_column].strip() if id_column >= 0 else str(number)
            if not job_id.isdecimal():
                parent, _, step = job_id.partition(".")
                if step and (parent.isdecimal() or ("[" not in parent and _IS_ID(parent))):
                    trace.steps += 1
                    continue
                if not _IS_ID(job_id):
                    # Exports that were joined end to end repeat the header.
                    if not sacct_columns.is_header(cells):
                        trace.skip("the job id is not one of Slurm's", number, job_id)
                    continue
            if job := self._build(job_id, number, cells):
                yield job

    def _build(self, job_id: str, number: int, cells: list[str]) -> TraceJob | None:
        cells.append("")
        if self._cuts_values:
            self._drop_cut_values(cells)
        try:
            job = self._job(job_id, cells)
        except values.AmbiguousDateError as error:
            raise InputError(
                f"cannot tell day from month in {error.args[0]!r}; "
                "export with SLURM_TIME_FORMAT=standard or %s",
                self._trace.path,
                number,
            ) from None
        except (ValueError, OverflowError):
            self._skip_for_bad_value(number, cells)
            return None
        # Without its id, a step shows by its name or by having no owner, and so does a cut id.
        if (self._id < 0 or job_id[-1] == "+") and (
            job.name in _STEP_NAMES or (self._has_owner and not job.user and not job.partition)
        ):
            self._trace.steps += 1
            return None
        return job

    def _drop_cut_values(self, cells: list[str]) -> None:
        for index, name in enumerate(self._columns):
            cell = cells[index]
            if cell.endswith("+") and name in (*sacct_columns.TRES, "Licenses", "Timelimit"):
                cells[index] = cell.rpartition(",")[0]
                if name != "Timelimit":
                    self._trace.note(
                        f"sacct cut the {name} column short, so tokens may be missing; "
                        "export with --parsable2"
                    )

    def _skip_for_bad_value(self, number: int, cells: list[str]) -> None:
        for name, cell in zip(self._columns, cells, strict=False):
            try:
                _READERS.get(name, str)(cell)
            except (ValueError, OverflowError):
                hint = "; export with SLURM_TIME_FORMAT=%s" if name in sacct_columns.TIMES else ""
                self._trace.skip(f"{name} cannot be read{hint}", number, cell)
                return
        self._trace.skip("the job ends before it starts", number)

    def _job(self, job_id: str, cells: list[str]) -> TraceJob:
        picked = self._pick(cells)
        submit, start, end, elapsed, suspended, cpus, asked_cpus, nodes, tres = picked[:9]
        asked_tres, licenses, limit, state, name, user, partition, qos, node_list = picked[9:18]
        account, eligible, cpu_time = picked[18:]
        began = values.read_time(start) if start else None
        if not self._clock_known and (written := (submit or start).strip())[:1].isdigit():
            self._clock_known = True
            self._trace.clock = "epoch" if written.replace(".", "", 1).isdecimal() else "dates"
        run: float | None = values.read_elapsed(elapsed) if elapsed else None
        if run is None and began and (ended := values.read_time(end)):
            run = ended - began - (values.read_elapsed(suspended) or 0)
            if run < 0:
                raise ValueError(end)
        state = _state(state)
        # Before 22.05, a job cancelled in the queue has its end as its start.
        never_started = (
            state == "PENDING"
            or (self._has_start and began is None)
            or (node_list == "None assigned" and not run)
        )
        used = values.read_tres(tres if "=" in tres else asked_tres)
        allocated = values.read_count(cpus)
        job = TraceJob(
            job_id,
            values.read_time(submit),
            None if never_started else began,
            run,
            allocated or used.cpus or values.read_count(asked_cpus) or allocated,
            never_started,
            state,
            name,
            user.strip(),
            partition.strip(),
            qos.strip(),
            values.read_limit(limit),
            values.with_licenses(used.tokens, licenses) if licenses else used.tokens,
            used.memory_mb,
            used.nodes or values.read_count(nodes),
            account.strip().lower(),
            values.read_time(eligible) if eligible else None,
        )
        if cpu_time and (run is None or not job.cpus):
            _complete(job, values.read_elapsed(cpu_time))
        return job


def _complete(job: TraceJob, cpu_seconds: int | None) -> None:
    """CPUTime is the CPUs times the run time, so it gives either from the other."""
    job.cpu_seconds = cpu_seconds
    if cpu_seconds is not None and job.cpus:
        job.run_seconds = cpu_seconds / job.cpus
    elif cpu_seconds and job.run_seconds:
        job.cpus = round(cpu_seconds / job.run_seconds)
