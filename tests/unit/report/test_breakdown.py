"""Idle tokens, outside use, lending and Mode=Observe, from an event log. Times here are hours."""

import csv
import json

import pytest
from click.testing import CliRunner

from slurm_releasable.cli.report import command

ORIGIN = 1772409600
MARKUP = "=1+<b>"


def event(hour, kind, job=None, count=None, **fields):
    common = {"v": 1, "time": ORIGIN + hour * 3600, "event": kind, "job": job, "count": count}
    return common | {"resource": "license/a"} | fields


def job(number, count, start, end, submit=None, **fields):
    fields = {"submit": ORIGIN + (start if submit is None else submit) * 3600, "cpus": 4} | fields
    ended = [event(end, "end", number, count, state="COMPLETED")] if end else []
    return [event(start, "start", number, count, **{"requested": count} | fields), *ended]


def use(hour, number, requested, checked_out):
    charge = max(requested, checked_out)
    return event(hour, "use", number, charge, requested=requested, checked_out=checked_out)


def share(hour, account, count, parent=None, pool=100):
    return event(hour, "share", None, count, account=account, parent=parent, pool=pool)


@pytest.fixture
def report(tmp_path):
    def report(events, *options):
        lines = (json.dumps(each) + "\n" for each in [event(0, "load", count=100), *events])
        (tmp_path / "log").write_text("".join(lines))
        done = CliRunner().invoke(
            command, [str(tmp_path / "log"), *map(str, options or ["--json"])]
        )
        assert done.exit_code == 0, done.output
        return done.stdout if options else json.loads(done.stdout)["runs"]["log"]

    return report


def figures(rows, *keys):
    return {row[keys[0]]: tuple(row[key] for key in keys[1:]) for row in rows}


HOURS = ("token_hours", "idle_token_hours", "unrequested_token_hours")
SERVER = [
    event(0, "server", count=100, outside=8, problem=None),
    *job(1, 90, 1, 9, user=MARKUP),
    use(2, 1, 90, 5),
    event(4, "drain", 1, 90),
    event(6, "resume", 1, 90),
    use(8, 1, 90, 92),
    *job(2, 15, 4, None, submit=1, requested=0, user="bob"),
    use(5, 2, 0, 5),
    use(6, 2, 0, 0),
    event(7, "server", count=0, outside=0, problem="down"),
    event(8, "server", count=100, outside=2, problem=None),
    event(10, "server", count=100, outside=0, problem=None),
]


def test_idle_tokens_count_while_a_job_runs_and_once_the_server_has_said(report):
    run = report(SERVER)
    assert figures(run["jobs"], "id", *HOURS) == {"1": (542, 340, 2), "2": (20, 0, 20)}
    assert figures(run["users"], "user", *HOURS) == {MARKUP: (542, 340, 2), "bob": (20, 0, 20)}
    assert run["totals"]["token_use"] == pytest.approx((562 - 340) / 800, abs=0.001)


def test_tokens_that_a_victim_let_go_are_not_idle_after_it_resumes(report):
    pause = [event(2, "drain", 1, 10), use(2.5, 1, 10, 0), event(3, "resume", 1, 10)]
    run = report([*job(1, 10, 0, 5), use(1, 1, 10, 10), *pause, use(4, 1, 10, 9)])
    assert figures(run["jobs"], "id", *HOURS) == {"1": (40, 1, 0)}


def test_a_job_that_still_runs_counts_to_the_last_line_or_until_now(report, monkeypatch, tmp_path):
    events = [*job(1, 90, 0, None, name="greedy"), use(1, 1, 90, 5)]
    assert report(events)["jobs"][0]["idle_token_hours"] == 0
    printed = report(events, "--csv", tmp_path / "csv")
    assert "1 greedy" in printed and "see --until-now" in printed
    monkeypatch.setattr("time.time", lambda: ORIGIN + 3 * 3600)
    run = json.loads(report(events, "--json", "--until-now"))["runs"]["log"]
    assert run["jobs"][0]["idle_token_hours"] == 170


def test_a_job_without_a_request_is_a_holder_while_it_has_checkouts(report):
    found = report(SERVER)["jobs"][1]
    assert (found["state"], found["submit_date"]) == ("CHECKED_IN", "2026-03-02T04:00:00")
    assert (found["run_seconds"], found["tokens"]) == (7200, {"license/a": 15})


def test_outside_use_covers_the_whole_log_and_stands_while_the_server_fails(report):
    keys = ("outside_token_hours", "outside_peak", "server_failed_seconds", "peak_tokens")
    assert figures(report(SERVER)["licenses"], "resource", *keys) == {
        "license/a": (68, 8, 3600, 92)
    }


def test_without_a_server_idle_tokens_are_unknown(report):
    run = report(job(1, 90, 1, 9))
    assert figures(run["licenses"], "resource", *HOURS) == {"license/a": (720, None, None)}
    assert run["observed"] is None


LENDING = ("account", "owned_token_hours", "lent_token_hours", "borrowed_token_hours")
OWNERS = [share(0, "crash", 60), share(0, "nvh", 40)]


def test_what_one_owner_borrows_the_other_lends(report):
    events = [
        *OWNERS,
        *job(1, 40, 0, 10, account="nvh", owner="nvh"),
        *job(2, 50, 0, 10, account="nvh-cabin", owner="nvh"),
        *job(3, 10, 0, 1, account="guests", owner=None),
        event(4, "drain", 2, 50, cause="owner", other=4),
        *job(4, 60, 4, 7, account="crash", owner="crash"),
        event(7, "resume", 2, 50),
    ]
    run = report(events)
    assert figures(run["accounts"], *LENDING) == {
        "nvh": (400, 0, 350),
        "nvh-cabin": (None, None, None),
        "crash": (600, 360, 0),
        "guests": (0, 0, 10),
    }
    assert run["totals"]["urgent_jobs"] == 0


def test_lending_follows_shares_that_shrink_or_go(report):
    events = [
        *OWNERS,
        share(0, "cabin", 10, parent="nvh"),
        *job(1, 50, 0, 4, account="seats", owner="cabin"),
        *(share(1, "crash", 30, pool=50), share(1, "nvh", 20, pool=50)),
        *(event(2, "load", count=100), share(2, "crash", 60), share(2, "nvh", 40)),
        event(3, "load", count=100),
    ]
    assert figures(report(events)["accounts"], *LENDING) == {
        "seats": (None, None, None),
        "cabin": (20, 0, 80),
        "nvh": (100, 0, 50),
        "crash": (150, 50, 0),
    }


def observe(hour, number, victims, cause="preempted"):
    return event(hour, "observe", number, 60, victims=victims, cause=cause)


OBSERVING = event(0, "load", count=100, mode="Observe")
FIRST_WEEK = [
    OBSERVING,
    *job(1, 100, 0, 10),
    *(observe(2, 2, [1]), observe(2, 2, [1]) | {"resource": "license/b"}),
    observe(2.5, 3, [1], "owner"),
    observe(9, 4, [1]),
    *job(2, 60, 10, 11, submit=2, name=MARKUP),
    *job(3, 60, 11, 13, submit=2.5),
]


def test_observe_saves_the_wait_but_gives_one_victim_to_one_job_at_a_time(report):
    seen = report(FIRST_WEEK)["observed"]
    assert figures(seen.pop("handovers"), "job", "waited_seconds", "saved_seconds") == {
        "2": (8 * 3600, 8 * 3600),
        "3": (8.5 * 3600, 8 * 3600),
        "4": (None, None),
    }
    assert seen == {
        "for_owners": 1,
        "never_started": 1,
        "saved_seconds": 16 * 3600,
        "saved_median": 8 * 3600,
        "suspended_seconds": 3 * 3600,
        "requeue_core_hours": 8,
    }


@pytest.mark.parametrize(
    ("events", "phrases"),
    [
        (FIRST_WEEK, ["3 handovers (1 for an owner)", "about 16 h of waiting"]),
        ([OBSERVING], ["found no job that it could have started sooner"]),
        (SERVER, ["Idle token-hours by user", "Idle token-hours by job", "Outside use", "340"]),
        ([*OWNERS, *job(1, 70, 0, 3, account=MARKUP)], ["Lent", "Borrowed", "210"]),
    ],
)
def test_the_terminal_and_the_page_say_it(report, tmp_path, events, phrases):
    printed = report(events, "--html", tmp_path / "page")
    page = (tmp_path / "page").read_text()
    assert [phrase for phrase in phrases if phrase not in printed or phrase not in page] == []
    assert MARKUP not in page


def test_accounts_as_csv(report, tmp_path):
    report([*OWNERS, *job(1, 50, 0, 2, account=MARKUP)], "--accounts-csv", tmp_path / "csv")
    rows = csv.DictReader((tmp_path / "csv").read_text("utf-8-sig").splitlines())
    assert figures(rows, *LENDING) == {
        f"'{MARKUP}": ("0", "0", "100.0"),
        "crash": ("120.0", "60.0", "0.0"),
        "nvh": ("80.0", "40.0", "0.0"),
    }
