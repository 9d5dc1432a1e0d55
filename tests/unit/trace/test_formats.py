"""Each format, and each way that sites really write it, gives the same jobs."""

import csv
import gzip
import io
import itertools
import json
import random
from pathlib import Path

import pytest

from slurm_releasable.errors import InputError
from slurm_releasable.trace import duplicates, reader, sacct_json
from slurm_releasable.trace.model import Trace
from slurm_releasable.trace.reader import DEFAULT_TRACE, read_jobs
from slurm_releasable.trace.sacct_columns import EXPORT_COMMAND
from slurm_releasable.trace.summary import summarize

DATA = Path(__file__).parents[4] / "shared/data/traces"
MIDNIGHT = 1772409600
HEADER = ["JobID", "JobName", "Partition", "State", "Submit", "Start", "End", "Elapsed"]
HEADER += ["ReqTRES", "AllocTRES", "NodeList"]
TRES = "billing=4,cpu=4,license/abaqus=8,mem=16G,node=2"
T0, T1, T2 = "2026-03-02T00:00:00", "2026-03-02T00:01:00", "2026-03-03T00:01:05"
ROWS = [
    ["11", "crash", "low", "CANCELLED by 7", T0, T1, T2, "1-00:00:05", TRES, TRES, "n[1,3],m1"],
    ["11.batch", "batch", "", "CANCELLED", T1, T1, T2, "1-00:00:05", "", "cpu=2,node=1", "n1"],
    ["12_3", "sweep", "low", "RUNNING", T0, T1, "Unknown", "00:10:00", "cpu=1", "cpu=2", "n1"],
    [
        "12_[4,6-9%2]",
        "sweep",
        "low",
        "PENDING",
        T0,
        "None",
        "Unknown",
        "00:00:00",
        "cpu=1",
        "",
        "x",
    ],
    ["13+1", "het", "hi", "REQUEUED", T1, T1, T1, "00:00:00", "cpu=3", "cpu=3", "n2"],
]
EXPECTED = [
    ("11", "low", 0, 86405, 4, False, {"license/abaqus": 8}),
    ("12_3", "low", 0, 600, 2, False, {}),
    ("12_[4,6-9%2]", "low", 0, 0, 1, True, {}),
    ("13+1", "hi", 60, 0, 3, False, {}),
]


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "trace"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        trace = Trace(path)
        return trace, list(read_jobs(trace, **options))

    return read


def facts(jobs):
    return [
        (j.id, j.partition, j.submit - MIDNIGHT, j.run_seconds, j.cpus, j.never_started, j.tokens)
        for j in jobs
    ]


def table(rows, delimiter="|", end=""):
    return "".join(delimiter.join(row) + end + "\n" for row in rows)


def fixed(rows, header=True):
    widths = [max(len(row[i]) for row in [HEADER, *rows]) + 2 for i in range(len(HEADER))]
    top = [HEADER, ["-" * width for width in widths]] if header else []
    return "".join(
        "".join(f"{cell:>{width}} " for cell, width in zip(row, widths, strict=True)) + "\n"
        for row in top + rows
    )


PLAIN = table([HEADER, *ROWS])
ERROR = "sacct: error: Connection refused\n"
FORMS = {
    "parsable2": PLAIN,
    "parsable": table([HEADER, *ROWS], end="|"),
    **{f"delimiter {d!r}": table([HEADER, *ROWS], d) for d in (",", ";", "\t", "^|^", "@", "\x1f")},
    "quoted": table([[f'"{cell}"' for cell in row] for row in [HEADER, *ROWS]], ","),
    "fixed width": fixed(ROWS),
    "lower-case header": table([[name.lower() for name in HEADER], *ROWS]),
    "windows": ("\ufeff" + PLAIN.replace("\n", "\r\n\r\n")).encode(),
    "utf-16": PLAIN.encode("utf-16"),
    "utf-16 with no mark": PLAIN.replace("crash", "crâsh").encode("utf-16-be"),
    "windows-1252": PLAIN.replace("crash", "crâsh").encode("cp1252"),
    "overlapping exports": table([HEADER, *ROWS[:3], HEADER, *ROWS]),
    "gzip": gzip.compress(PLAIN.encode()),
    "two exports": table([HEADER, *ROWS[:2], HEADER, *ROWS[2:]]),
    "epoch": PLAIN.replace(T0, str(MIDNIGHT)).replace(T1, str(MIDNIGHT + 60)),
    "zone": PLAIN.replace(T0, "2026-03-02T01:00:00+01:00"),
    "spreadsheet dates": PLAIN.replace(T0, "02.03.2026 00:00").replace(T1, "2026/03/02 12:01 AM"),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_sacct_text_gives_the_same_jobs(read, form):
    trace, jobs = read(FORMS[form])
    assert facts(jobs) == EXPECTED
    assert (trace.steps, trace.skipped) == (1, {})
    assert (jobs[0].state, jobs[0].memory_mb, jobs[0].nodes) == ("CANCELLED", 16384, 2)


@pytest.mark.parametrize(
    "text", [table(ROWS), table(ROWS, end="|"), table(ROWS, ";"), table(ROWS, ",")]
)
def test_columns_name_a_file_with_no_header(read, text):
    assert facts(read(text, columns=",".join(HEADER).lower())[1]) == EXPECTED


def test_fixed_width_with_no_header(read):
    rows = [[cell.replace(" by 7", "") for cell in row] for row in ROWS]
    assert facts(read(fixed(rows, header=False), columns=",".join(HEADER))[1]) == EXPECTED


def test_columns_are_guessed_and_that_is_said(read):
    trace, jobs = read(table(ROWS))
    assert facts(jobs) == [(job[0], "", *job[2:]) for job in EXPECTED]
    assert "5=Submit, 6=Start, 7=End, 8=Elapsed" in trace.notes[0]


@pytest.mark.parametrize("delimiter", ["|", ";", "^^"])
@pytest.mark.parametrize("seed", range(40))
def test_any_column_order_with_delimiters_and_newlines_in_names(read, seed, delimiter):
    chance = random.Random(seed)
    order = chance.sample(range(len(HEADER)), len(HEADER))
    pieces = ["a", "b c", "é", '"', "7", delimiter, delimiter, "\n"]
    # A newline is ambiguous in the first column only when a delimiter stands before it.
    pieces = pieces[:-1] if order[0] == 1 else pieces
    names = ["x" + "".join(chance.choices(pieces, k=4)) + "y" for _ in ROWS]
    rows = [[row[0], name, *row[2:]] for row, name in zip(ROWS, names, strict=True)]
    trace, jobs = read(table([[row[i] for i in order] for row in [HEADER, *rows]], delimiter))
    assert facts(jobs) == EXPECTED
    # Lines that hold no text are dropped, from names too.
    kept = ["\n".join(line for line in name.split("\n") if line.strip(delimiter)) for name in names]
    assert [job.name for job in jobs] == [kept[0], *kept[2:]]
    assert not trace.skipped


def test_a_newline_in_a_fixed_width_name(read):
    jobs = read(fixed(ROWS).replace("crash", "cr\nsh"))[1]
    assert (facts(jobs), jobs[0].name) == (EXPECTED, "cr\nsh")


def test_a_constraint_with_the_delimiter_does_not_shift_the_partition(read):
    text = "JobID|JobName|Partition|Constraints\n1|a|low|\n2|a|low|intel|amd\n3|a|b|low|\n"
    assert [(job.name, job.partition) for job in read(text)[1]] == [
        ("a", "low"),
        ("a", "low"),
        ("a|b", "low"),
    ]


def test_a_cut_tres_column_is_not_misread(read):
    trace, jobs = read(
        "JobID                   AllocTRES\n----- ---------------------------\n"
        "7          cpu=4,license/abaqus=1+\n".replace("7 ", "7")
    )
    assert (jobs[0].cpus, jobs[0].tokens) == (4, {})
    assert "cut the AllocTRES column" in trace.notes[0]


def test_tokens_from_every_source(read):
    text = "JobID|AllocTRES|Licenses\n1|cpu=1,gres/license=4,gres/license:cfx=4|a:2,b@flex\n"
    assert read(text)[1][0].tokens == {"gres/license:cfx": 4, "license/a": 2, "license/b@flex": 1}


def test_the_documented_export_gives_account_eligible_time_and_licenses(read):
    columns = EXPORT_COMMAND.partition("--format=")[2]
    assert f"--format={columns} " in (Path(__file__).parents[3] / "docs/traces.md").read_text()
    submit, eligible, start = MIDNIGHT, MIDNIGHT + 50, MIDNIGHT + 70
    cells = f"7|ann|Crash|low|normal|COMPLETED|{submit}|{eligible}|{start}|{start + 9}|9|10|cpu=4"
    job = read(f"{columns.replace(',', '|')}\n{cells}|abaqus:8,cfx@db|4|a|b\n")[1][0]
    assert (job.account, job.submit, job.ready, job.name) == ("crash", submit, eligible, "a|b")
    assert job.tokens == {"license/abaqus": 8, "license/cfx@db": 1}


@pytest.mark.parametrize(("eligible", "ready"), [("Unknown", 0), (T2, 60), ("2026-03-01T00:00", 0)])
def test_a_job_is_ready_between_its_submit_and_its_start(read, eligible, ready):
    job = read(f"JobID|Submit|Eligible|Start\n7|{T0}|{eligible}|{T1}\n")[1][0]
    assert job.ready == MIDNIGHT + ready


def test_a_license_in_both_columns_counts_once(read):
    text = "JobID|AllocTRES|Licenses\n1|cpu=1,license/abaqus=4|Abaqus:4\n"
    assert read(text)[1][0].tokens == {"license/abaqus": 4}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-le"])
def test_names_survive_each_encoding(read, encoding):
    name = "Größe €5, señor"
    assert read(PLAIN.replace("crash", name).encode(encoding))[1][0].name == name


@pytest.mark.parametrize("count", ["1,500", "1.500", "1 500", "1'500"])
def test_digits_that_a_spreadsheet_has_grouped(read, count):
    assert read(f"JobID;ElapsedRaw\n1;{count}\n")[1][0].run_seconds == 1500


@pytest.mark.parametrize(
    ("columns", "cells", "core_hours", "missing"),
    [
        ("CPUTimeRAW|ReqCPUS", "7200|2", 2, []),
        ("CPUTime|Elapsed", "02:00:00|00:30:00", 2, []),
        ("CPUTimeRAW|State", "7200|FAILED", 2, ["ElapsedRaw", "AllocCPUS"]),
        ("ReqCPUS|State", "2|FAILED", None, ["ElapsedRaw"]),
        ("Elapsed|State", "00:30:00|FAILED", None, ["AllocCPUS"]),
    ],
)
def test_work_comes_from_cpu_time_or_is_unknown(read, columns, cells, core_hours, missing):
    summary = summarize(*read(f"JobID|Submit|{columns}\n1|{T0}|{cells}\n"))
    assert (summary["core_hours"], summary["missing_columns"]) == (core_hours, missing)
    assert summary["replayable"] == (not missing)


@pytest.mark.parametrize("in_line", [2, 100])
def test_of_two_records_of_a_job_the_one_that_got_furthest_counts(read, monkeypatch, in_line):
    monkeypatch.setattr(duplicates, "_MOST_IN_LINE", in_line)
    others = [f"{number}|{T0}|COMPLETED|5" for number in range(3, 9)]
    early = [f"1|{T0}|RUNNING|10", f"2|{T0}|PENDING|0", *others]
    late = [f"1|{T0}|COMPLETED|99", f"2|{T0}|RUNNING|7", f"3|{T1}|REQUEUED|6"]
    for records in (early + late, late + early):
        trace, jobs = read("\n".join(["JobID|Submit|State|ElapsedRaw", *records]))
        found = sorted((job.id, job.run_seconds) for job in jobs)
        assert (found[:4], len(found)) == ([("1", 99), ("2", 7), ("3", 5), ("3", 6)], 9)
        assert trace.notes[0].startswith("duplicates left out: 2 ")


def test_tasks_whose_ids_are_cut_short_are_no_duplicates(read):
    assert len(read("JobID|Submit\n" + f"12345678_+|{T0}\n" * 3)[1]) == 3


@pytest.mark.parametrize("delimiter", ["|", ",", ";", "\t"])
@pytest.mark.parametrize("last", ["JobName", "Licenses", "Partition", "AllocTRES"])
def test_a_footer_takes_no_job_with_it_and_is_mentioned(read, delimiter, last):
    cells = {"JobName": "a", "Licenses": "cfx:2", "Partition": "low", "AllocTRES": "cpu=4,node=1"}
    cells[last] = cells.pop(last)
    text = io.StringIO()
    rows = [["JobID", *cells], ["1", *cells.values()], ["2", *cells.values()]]
    csv.writer(text, delimiter=delimiter).writerows([*rows, [], ["exported by alice"]])
    trace, jobs = read(text.getvalue())
    assert [(job.cpus, job.partition, job.tokens) for job in jobs] == [
        (4, "low", {"license/cfx": 2})
    ] * 2
    assert "line 5, 'exported by alice'" in (trace.skip_notes() + trace.notes)[0]


JSON_JOB = json.dumps({"job_id": 1, "time": {"submission": MIDNIGHT}}) + "\n"


@pytest.mark.parametrize("text", [PLAIN, fixed(ROWS), JSON_JOB + JSON_JOB.replace(": 1,", ": 2,")])
def test_an_error_of_sacct_on_any_line_is_noted_and_changes_no_job(read, text):
    lines = text.splitlines(keepends=True)
    for place in range(len(lines) + 1):
        trace, jobs = read("".join([*lines[:place], ERROR, *lines[place:]]))
        assert (jobs, trace.skipped) == (read(text)[1], {})
        assert "may be incomplete: 'Connection refused'" in trace.notes[0]


SWF_JOB = "0 5 100 2 -1 -1 8 600 -1 1 3 7 -1 1 -1 -1 -1"


@pytest.mark.parametrize(
    "lines",
    [
        lambda ids: ["JobID|State", *(f"{n}|FAILED\n{n}.0|FAILED" for n in ids)],
        lambda ids: ["End,JobID", *(f'{MIDNIGHT},"7_{n}"\n{MIDNIGHT},7_{n}.0' for n in ids)],
        lambda ids: fixed([[f"{n}{step}", *ROWS[0][1:]] for n in ids for step in ("", ".0")]).split(
            "\n"
        ),
        lambda ids: [f"{n} {SWF_JOB}\n{n} {SWF_JOB.replace(' 1 3 ', ' 2 3 ')}" for n in ids],
    ],
    ids=["parsable", "spreadsheet", "fixed width", "swf"],
)
def test_too_many_jobs_are_refused_before_they_are_read(read, tmp_path, monkeypatch, lines):
    monkeypatch.setattr(reader, "MAX_JOBS", 20)
    monkeypatch.setattr(reader, "_COUNT_AHEAD_AT", 2)
    assert len(read("\n".join(lines(range(1, 21))) + "\n")[1]) == 20
    (tmp_path / "long").write_text("\n".join(lines(range(1, 22))) + "\n")
    with pytest.raises(InputError, match="limited to 20 jobs"):
        list(itertools.islice(read_jobs(Trace(tmp_path / "long")), 2))
    monkeypatch.setattr(reader, "_COUNT_AHEAD_AT", 99)
    with pytest.raises(InputError, match="limited to 20 jobs"):
        list(read_jobs(Trace(tmp_path / "long")))


@pytest.mark.parametrize("title", ["", "name " * 19 + "\n", "; UnixStartTime: 1000000000\n"])
@pytest.mark.parametrize("more", ["", " {7,7} short 1:ppn=2", "; a remark"])
def test_swf_with_a_title_row_or_further_fields(read, title, more):
    trace, jobs = read(f"{title}1 {SWF_JOB}{more}\n")
    assert (trace.format, trace.skipped) == ("swf", {})
    assert [(job.run_seconds, job.account) for job in jobs] == [(100, "group7")]
    assert trace.date_of(5) == (1000000005 if "Unix" in title else None)


def test_bad_records_are_counted_with_their_cause(read):
    bad = [["oops", *ROWS[0][1:]], [*ROWS[0][:4], "soon", *ROWS[0][5:]], ROWS[0][:4]]
    trace, jobs = read("$ sacct -P\n" + table([HEADER, *bad, *ROWS]))
    assert facts(jobs) == EXPECTED
    assert {
        reason.split(";")[0]: (s.count, s.first_line) for reason, s in trace.skipped.items()
    } == {
        "text before the header": (1, 1),
        "the line has too few columns": (1, 5),
        "the job id is not one of Slurm's": (1, 3),
        "Submit cannot be read": (1, 4),
    }


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("Dear all,\nthe cluster is down.\n", "not a trace"),
        (bytes(range(256)) * 9, "not a trace"),
        (b"PK\x03\x04....", "zip"),
        (gzip.compress(PLAIN.encode())[:-20], "cut short"),
        (PLAIN.replace(T0, "03/02/2026 00:00"), "trace:2: cannot tell day from month"),
        ("JobID|Submit\n1|Ystday 12:00\n", "trace:2: .*SLURM_TIME_FORMAT"),
        ('{"jobs": [\n{"job_id": 1,', "trace:2: not valid JSON"),
        ("JobID|ElapsedRaw\n1|1.000\n", "ElapsedRaw cannot be read"),
        (ERROR, "no job, since sacct reported: Connection refused"),
        (table([HEADER]) + ERROR, "no job, since sacct reported"),
        (b"\xfd7zXZ\0\0\4", "compressed with xz"),
        ("JobID|State\n101.0|FAILED\n", "steps, but no job; an id with a point"),
        ('{"nodes": []}', 'no "jobs"'),
        ("[" * 100_000, "nested too deeply"),
        (PLAIN + "x" * 3_000_000, "line longer"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "bytes",
)
def test_bad_files_are_refused_with_the_cause(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_the_wrong_number_of_columns_is_refused(read):
    with pytest.raises(InputError, match="names 2 columns, but the lines have 11"):
        read(table(ROWS), columns="JobID,State")


def wrapped(number):
    return {"set": number is not None, "infinite": False, "number": number or 0}


@pytest.mark.parametrize("release", ["21.08", "24.11"])
def test_json_of_old_and_new_releases(read, release):
    number, state = (wrapped, ["FAILED"]) if release == "24.11" else (lambda n: n, "FAILED")
    job = {
        "job_id": 15,
        "array": {"job_id": 12, "task_id": number(0)},
        "partition": "low",
        "state": {"current": state},
        "time": {"submission": MIDNIGHT, "start": MIDNIGHT + 5, "elapsed": 9, "limit": number(2)},
        "steps": [{"step": {}, "statistics": {}}],
        "tres": {
            "allocated": [
                {"type": "cpu", "name": None, "count": 4},
                {"type": "license", "name": "abaqus", "count": 8},
            ]
        },
    }
    trace, jobs = read(json.dumps({"jobs": [job, {"job_id": 16}]}, indent=1))
    assert facts(jobs) == [("12_0", "low", 0, 9, 4, False, {"license/abaqus": 8})]
    assert (jobs[0].state, jobs[0].time_limit, trace.steps) == ("FAILED", 120, 1)
    assert [skipped.count for skipped in trace.skipped.values()] == [1]


def test_json_has_a_size_limit(read, monkeypatch):
    monkeypatch.setattr(sacct_json, "MAX_CHARACTERS", 1 << 20)
    with pytest.raises(InputError, match="limited to 1 MiB"):
        read('{"jobs": [' + " " * (1 << 20) + "]}")


def test_swf(read):
    trace, jobs = read(
        "; MaxProcs: 64\n; Queue: 1 express\n"
        "1 0 5 100 -1 99.5 -1 8 600 -1 1 3 1 -1 1 -1 -1 -1\n"
        "1 0 5 40 8 -1 -1 8 600 -1 2 3 1 -1 1 -1 -1 -1\n"
        "2 9 -1 -1 -1 -1 -1 4 600 -1 5 3 1 -1 1 -1 -1 -1\n"
        "3 9 -1 nan 1 -1 -1 4 600 -1 1 3 1 -1 1 -1 -1 -1\n4 9\n"
    )
    assert [(j.id, j.start, j.run_seconds, j.cpus, j.qos, j.never_started) for j in jobs] == [
        ("1", 5, 100, 8, "express", False),
        ("2", None, None, 4, "express", True),
    ]
    assert (trace.machine_cpus, trace.steps, len(trace.skipped)) == (64, 1, 2)


def test_the_default_trace_has_tokens_and_urgent_jobs():
    trace = Trace(DEFAULT_TRACE)
    summary = summarize(trace, read_jobs(trace))
    assert summary["replayable"] == summary["jobs"] == 21
    assert (list(summary["resources"]), summary["partitions"]["urgent"]) == (["license/abaqus"], 7)


@pytest.mark.skipif(not DATA.is_dir(), reason="other sites' traces are not beside this checkout")
@pytest.mark.parametrize("name_columns", [True, False])
def test_other_sites_traces(name_columns):
    for name, answers in json.loads((DATA / "expected.json").read_text()).items():
        columns = ",".join(answers.pop("columns", ())) if name_columns else None
        trace = Trace(DATA / name)
        summary = summarize(trace, read_jobs(trace, columns))
        wanted = {key: value for key, value in answers.items() if key not in ("note", "columns")}
        assert {key: summary[key] for key in wanted} == wanted, name
        assert summary["skipped"] == 0, name
        assert bool(summary["export_command"]) == (answers["first"]["submit"] is None), name
