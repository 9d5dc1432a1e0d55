"""sacct's columns: their names, what their text looks like, and a guess where a file has none."""

import re
from collections.abc import Callable, Sequence
from typing import TypeVar

from slurm_releasable.trace import values

_T = TypeVar("_T")

EXPORT_COMMAND = (
    "SLURM_TIME_FORMAT=%s sacct --allusers --allocations --duplicates --parsable2 "
    "--starttime=now-30days --endtime=now --format=JobID,User,Account,Partition,QOS,State,Submit,"
    "Eligible,Start,End,ElapsedRaw,Timelimit,AllocTRES,Licenses,AllocCPUS,JobName"
)
JOB_ID = r"\d{1,10}(?:_\d+|_\[[-\d,%:.]*[\]+]?|\+\d+|[_+]\+?)?(?:\.[-\w+.]*)?\+?"
STATES = (
    "BOOT_FAIL|CANCELLED|COMPLETED|COMPLETING|CONFIGURING|DEADLINE|FAILED|NODE_FAIL|OUT_OF_ME|"
    "PENDING|PREEMPTED|REQUEUE|RESIZING|REVOKED|RUNNING|SUSPENDED|TIMEOUT"
)

TIMES = ("Submit", "Eligible", "Start", "End")
DURATIONS = ("Elapsed", "Suspended", "Timelimit", "TimelimitRaw", "CPUTime")
COUNTS = (
    *("ElapsedRaw", "CPUTimeRAW", "AllocCPUS", "NCPUS", "ReqCPUS"),
    *("NNodes", "AllocNodes", "ReqNodes"),
)
TRES = ("AllocTRES", "ReqTRES")
# Users write these, so they can hold any delimiter, and newlines.
FREE_TEXT = (
    *("JobName", "Comment", "AdminComment", "SystemComment", "SubmitLine", "WorkDir", "Extra"),
    *("Constraints", "Container", "StdOut", "StdErr", "StdIn", "Licenses", "WCKey"),
)
# Slurm checks these before it takes a job, so they hold no newline.
ONE_LINE = ("Licenses", "Constraints")
# These hold commas of Slurm's own.
LISTS = ("NodeList", "Partition", "Flags", "ReqGRES", "AllocGRES")
_NAMES = (
    *("JobID", "JobIDRaw", "State", "User", "UID", "QOS", "Account", "ExitCode", "Cluster"),
    *TIMES,
    *DURATIONS,
    *COUNTS,
    *TRES,
    *FREE_TEXT,
    *LISTS,
)
_BY_KEY = {name.lower(): name for name in _NAMES} | {"name": "JobName", "job": "JobID"}


def canonical(heading: str, *, may_be_cut: bool = False) -> str:
    """sacct's spelling of a column that we know, and any other as it is."""
    heading = heading.strip(" \t\"'#\ufeff").partition("%")[0]
    key = re.sub(r"[ _-]", "", heading).lower()
    if key not in _BY_KEY and may_be_cut and len(key) >= 4:
        completions = [name for name in _NAMES if name.lower().startswith(key.rstrip("+"))]
        shortest = min(completions, key=len, default=heading)
        return shortest if all(name.startswith(shortest) for name in completions) else heading
    return _BY_KEY.get(key, heading)


def is_header(cells: Sequence[str]) -> bool:
    known = {name for cell in cells if (name := canonical(cell)) in _NAMES}
    has_data = any(cell.strip()[:1].isdigit() for cell in cells)
    return not has_data and (len(known) >= 2 or (len(cells) == 1 and "JobID" in known))


def missing_for_replay(columns: Sequence[str]) -> list[str]:
    have = set(columns)
    run = bool(have & {"Elapsed", "ElapsedRaw"} or have >= {"Start", "End"})
    cpus = bool(have & {"AllocCPUS", "NCPUS", "ReqCPUS", *TRES})
    product = bool(have & {"CPUTime", "CPUTimeRAW"})
    needs = {
        "Submit": have & {"Submit", "Eligible"},
        "ElapsedRaw": run or (product and cpus),
        "AllocCPUS": cpus or (product and run),
    }
    return [column for column, present in needs.items() if not present]


def guess(rows: Sequence[Sequence[str]]) -> list[str]:
    """Name the columns that their values give away; the others stay empty.

    Times are told apart by their order in each job, and plain numbers by agreeing with another
    column. Names, users and partitions all look alike.
    """
    names = [""] * len(rows[0])
    rows = [[cell.strip() for cell in row] for row in rows]

    def having(pattern: str, share: float) -> list[int]:
        matches = re.compile(pattern, re.I).fullmatch
        return [
            index
            for index, name in enumerate(names)
            if not name and sum(bool(matches(row[index])) for row in rows) > share * len(rows)
        ]

    def parsed(index: int, read: Callable[[str], _T]) -> list[_T | None]:
        return [_or_none(read, row[index]) for row in rows]

    def name_first(name: str, indexes: Sequence[int]) -> None:
        for index in indexes[:1]:
            names[index] = name

    epoch = r"1\d{9}"
    ids = [index for index in having(JOB_ID, 0.7) if index not in having(epoch, 0)]
    # Of several numbers, the id is the one with steps or tasks, or else the one that varies most.
    ids.sort(key=lambda index: -len({row[index] for row in rows}))
    name_first("JobID", [i for i in having(r"\d+([_+].*|\.(batch|extern))", 0) if i in ids] or ids)
    if "JobID" not in names:
        return names
    rows = [row for row in rows if "." not in row[names.index("JobID")]] or rows
    name_first("State", having(f"({STATES}).*", 0.5))
    times = {i: parsed(i, values.read_time) for i in having(rf".*\d{{4}}.*\d:\d\d.*|{epoch}", 0)}
    times = {index: column for index, column in times.items() if any(column)}

    def lateness(index: int) -> int:
        pairs = (pair for other in times.values() for pair in zip(times[index], other, strict=True))
        return sum(mine > theirs for mine, theirs in pairs if mine and theirs)

    roles = {1: ["Submit"], 2: ["Start", "End"], 3: ["Submit", "Start", "End"], 4: list(TIMES)}
    for index, role in zip(sorted(times, key=lateness), roles.get(len(times), ()), strict=False):
        names[index] = role
    if "End" in names:
        pairs = zip(times[names.index("Start")], times[names.index("End")], strict=True)
        spans = [end - start if start and end else None for start, end in pairs]
        elapsed = having(r"[\d:-]+", 0.5)
        name_first("Elapsed", [i for i in elapsed if _agree(parsed(i, values.read_elapsed), spans)])
    tres = having(r"(.*,)?cpu=\d.*", 0)
    name_first("AllocTRES", tres[::-1])
    name_first("ReqTRES", tres[:-1])
    if tres:
        cpus = [each and each.cpus for each in parsed(tres[-1], values.read_tres)]
        counts = having(r"\d+", 0.5)
        name_first("AllocCPUS", [i for i in counts if _agree(parsed(i, values.read_count), cpus)])
    return names


def _or_none(read: Callable[[str], _T], text: str) -> _T | None:
    try:
        return read(text)
    except ValueError:
        return None


def _agree(found: Sequence[object], expected: Sequence[object]) -> bool:
    pairs = [mine == theirs for mine, theirs in zip(found, expected, strict=True) if theirs]
    return sum(pairs) > 0.7 * len(pairs)
