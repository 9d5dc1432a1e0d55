"""From an event log to totals, JSON and CSV."""

import csv
import json
import os
import subprocess
import sys
import tracemalloc

import pytest

from slurm_releasable import bundled
from slurm_releasable.report.from_events import run_from_log
from slurm_releasable.report.totals import tokens_in_use, totals
from slurm_releasable.trace.model import Trace
from slurm_releasable.trace.reader import read_jobs

ORIGIN = 1772352000
NAME = "=HYPERLINK(1)\x1b[2J"


def event(time, kind, job=None, **fields):
    common = {"v": 1, "time": ORIGIN + time, "event": kind, "job": job}
    return json.dumps(common | {"resource": "license/a", "count": 10} | fields) + "\n"


def start(time, job, submit, rank, name="job"):
    return event(time, "start", job, submit=ORIGIN + submit, rank=rank, cpus=36, name=name)


HANDOVER = [
    event(-50, "load"),
    start(0, 1, 0, 1, NAME),
    start(100, 2, 95, 2),
    event(100, "hold", 2, other=1),
    event(100, "drain", 1, other=2, cause="preempted"),
    event(102, "release", 1, other=2),
    event(103, "launch", 2),
    event(153, "end", 2, state="COMPLETED"),
    event(154, "reacquire", 1),
    event(155, "resume", 1),
    event(200, "end", 1, state="COMPLETED"),
]


@pytest.fixture
def log(tmp_path):
    def log(lines):
        (tmp_path / "events.jsonl").write_text("".join(lines))
        return tmp_path / "events.jsonl"

    return log


def spans(job):
    return [(span.activity, span.start, span.end) for span in job.spans if span.end > span.start]


@pytest.mark.parametrize(
    "lines",
    [
        HANDOVER,
        [*HANDOVER[:2], HANDOVER[3], HANDOVER[2], *HANDOVER[4:]],
        HANDOVER[6:] + HANDOVER[:6],
        [*HANDOVER, event(200, "from-a-later-release", 1), '{"v":1,"ti'],
    ],
    ids=["plain", "hold before start", "rotated logs in the wrong order", "torn"],
)
def test_a_handover(log, lines):
    run = run_from_log(log(lines))
    long, urgent = run.jobs
    assert spans(long) == [("running", 0, 100), ("suspended", 100, 155), ("running", 155, 200)]
    assert spans(urgent) == [("pending", 95, 100), ("held", 100, 103), ("running", 103, 153)]
    assert [(p.time, p.victim, p.preemptor) for p in run.preemptions] == [(100, "1", "2")]
    assert list(tokens_in_use(run, "license/a"))[1:4] == [(100, 0), (103, 10), (153, 0)]
    figures = totals(run)
    assert (figures.urgent_wait_p95, figures.long_delay_median) == (8, 55)
    assert figures.token_use == 195 / 200


@pytest.mark.parametrize(
    ("last", "suspended"),
    [
        ([event(402, "release", 1), event(455, "resume", 1, suspended_seconds=55)], (400, 455)),
        ([event(402, "release", 1), event(455, "end", 1, suspended_seconds=55)], (400, 455)),
        ([event(402, "release", 1, suspended_seconds=2), event(455, "warning")], (400, 455)),
        # After a restart, the plugin counts from a later phase.
        ([event(402, "release", 1), event(455, "resume", 1, suspended_seconds=5)], (402, 455)),
    ],
    ids=["resumes", "is cancelled", "the log ends", "restart"],
)
def test_a_victim_runs_while_its_preemptors_nodes_boot(log, last, suspended):
    victim, *_ = run_from_log(log([*HANDOVER[:5], event(403, "launch", 2), *last])).jobs
    assert spans(victim) == [("running", 0, suspended[0]), ("suspended", *suspended)]


def test_a_job_id_that_is_used_again_is_another_job(log):
    again = [json.loads(line) for line in HANDOVER]
    again[2:5] = again[4], *again[2:4]
    again = [json.dumps(e | {"time": e["time"] + 999, "submit": None}) + "\n" for e in again]
    run = run_from_log(log([*HANDOVER, *again]))
    assert [job.id for job in run.jobs] == ["1", "2", "1#2", "2#2"]
    assert [(p.victim, p.preemptor) for p in run.preemptions] == [("1", "2"), ("1#2", "2#2")]


def _jobs_in_trace(path):
    return sum(1 for _ in read_jobs(Trace(path)))


def _jobs_in_report(path):
    return totals(run_from_log(path)).jobs


@pytest.mark.parametrize("read", [_jobs_in_trace, _jobs_in_report])
def test_a_log_is_read_without_keeping_its_jobs(log, read):
    def peak(count):
        jobs = range(1, count + 1)
        path = log(start(n, n, n, 1) + event(n + 5, "end", n, state="COMPLETED") for n in jobs)
        tracemalloc.start()
        assert read(path) == count
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert (peak(4000) - peak(2000)) / 2000 < 300


def test_a_job_with_two_resources_is_one_job_and_one_preemption(log):
    doubled = [text for line in HANDOVER for text in (line, line.replace("license/a", "gres/b"))]
    run = run_from_log(log(doubled))
    assert [job.tokens for job in run.jobs] == [{"license/a": 10, "gres/b": 10}] * 2
    assert (len(run.preemptions), totals(run).long_delay_median) == (1, 55)


def test_a_requeued_job_that_never_starts_again_may_have_been_cancelled(log):
    lines = [*HANDOVER[:2], event(100, "end", 1, state="REQUEUED"), start(500, 2, 500, 1)]
    job, *_ = run_from_log(log(lines)).jobs
    assert (spans(job), job.state) == ([("lost", 0, 100)], "REQUEUED")


def test_a_requeue_loses_work(log):
    lines = [*HANDOVER[:2], event(100, "end", 1, state="REQUEUED"), start(130, 1, 100, 1)]
    run = run_from_log(log([*lines, HANDOVER[-1]]))
    assert spans(next(iter(run.jobs))) == [
        ("lost", 0, 100),
        ("pending", 100, 130),
        ("running", 130, 200),
    ]
    assert totals(run).lost_core_hours == 1


def test_a_job_that_is_suspended_before_its_launch_is_still_pending(log):
    lines = [
        *HANDOVER[:5],
        event(110, "rollback", 2, action="suspend"),
        event(110, "drain", 2, cause="backoff"),
        event(110, "release", 2, cause="backoff"),
        event(111, "resume", 1),
        event(140, "end", 1, state="COMPLETED"),
        event(141, "resume", 2),
        event(141, "hold", 2),
        event(142, "launch", 2),
        HANDOVER[7],
    ]
    run = run_from_log(log(lines))
    assert spans(list(run.jobs)[1])[1:] == [
        ("held", 100, 110),
        ("pending", 110, 141),
        ("held", 141, 142),
        ("running", 142, 153),
    ]
    assert (list(run.jobs)[1].state, len(run.preemptions)) == ("COMPLETED", 1)


def test_a_lender_that_takes_its_tokens_back_is_no_urgent_job(log, tmp_path):
    borrower = [start(110, 3, 110, 1), event(153, "drain", 3, other=1, cause="reclaimed")]
    path = log([*HANDOVER, *borrower])
    assert [job.urgent for job in run_from_log(path).jobs] == [False, True, False]
    report(tmp_path, path)
    assert "takes them back" in (tmp_path / "events.jsonl.html").read_text()


def test_a_log_that_begins_and_ends_in_the_middle(log):
    run = run_from_log(log(HANDOVER[2:7]))
    assert [(job.id, job.state) for job in run.jobs] == [("2", "RUNNING"), ("1", "SUSPENDED")]
    assert [job.urgent for job in run.jobs] == [True, False]
    assert run.notes[0] == "jobs that began before the log does: 1"


def test_the_log_is_a_trace(log):
    trace = Trace(log([*HANDOVER, "noise\n"]))
    jobs = [(j.id, j.submit - ORIGIN, j.run_seconds, j.rank, j.cpus) for j in read_jobs(trace)]
    assert jobs == [("1", 0, 145, 1, 36), ("2", pytest.approx(95.999), 50, 2, 36)]
    assert (trace.format, trace.pools, len(trace.skipped)) == ("event-log", {"license/a": 10}, 1)


def report(folder, *arguments):
    command = [sys.executable, "-m", "slurm_releasable", "report", *map(str, arguments)]
    environment = os.environ | {"PYTHONPATH": str(bundled.PACKAGE.parent)}
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)


def test_names_stay_text_in_a_spreadsheet(log, tmp_path):
    done = report(tmp_path, log(HANDOVER), "--json", "--csv", "t.csv", "--jobs-csv", "j.csv")
    assert json.loads(done.stdout)["runs"]["events.jsonl"]["jobs"][0]["name"] == NAME
    jobs, figures = (
        next(csv.DictReader((tmp_path / name).read_text("utf-8-sig").splitlines()))
        for name in ("j.csv", "t.csv")
    )
    assert (jobs["name"], figures["preemptions"]) == (f"'{NAME}", "1")


def test_by_default_a_table_and_a_page(log, tmp_path):
    done = report(tmp_path, log(HANDOVER))
    assert "Urgent wait, median" in done.stdout
    assert "Who preempted whom" in (tmp_path / "events.jsonl.html").read_text()


@pytest.mark.parametrize(
    ("lines", "option", "message"),
    [
        (["JobID|State\n"], "out.html", "events.jsonl:1: not an event"),
        (HANDOVER, "events.jsonl", "already an input"),
        (HANDOVER, "absent/out.html", "cannot be written"),
    ],
)
def test_bad_input_loses_nothing(log, tmp_path, lines, option, message):
    done = report(tmp_path, log(lines), "--html", option)
    assert (done.returncode, message in done.stderr) == (2, True)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["".join(lines)]
