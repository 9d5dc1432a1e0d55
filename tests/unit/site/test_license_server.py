import contextlib
import json
import os
import random
import re
import subprocess
import sys
import time
from datetime import datetime
from pathlib import Path

import pytest

from slurm_releasable.errors import InputError, ReleasableError
from slurm_releasable.site.license_server.formats import parse_status
from slurm_releasable.site.license_server.kept_checkouts import kept_tokens
from slurm_releasable.site.license_server.model import Holder, Pool, Report, ServerUnavailableError
from slurm_releasable.site.license_server.plugin_answer import format_answer
from slurm_releasable.site.license_server.query import query_server
from slurm_releasable.site.license_server.start_time import start_times
from slurm_releasable.site.live import Job
from slurm_releasable.site.program import Finished, ProgramTimeoutError
from slurm_releasable.slurm.record import Record
from slurm_releasable.slurm.text import read_text

SAMPLES = Path(__file__).parents[4] / "shared/data/license-servers"

FLEXNET = """\
lmutil - Copyright (c) 1989-2021 Flexera. All Rights Reserved.
License server status: 27000@lic1
  lic1: license server UP (MASTER) v11.18.2
Vendor daemon status (on lic1):
  SOLVERD: UP v11.18.2
Feature usage info:
Users of solver:  (Total of 20 licenses issued;  Total of 11 licenses in use)
  "solver" v1.0, vendor: SOLVERD
    alice n1 /dev/tty (v1.0) (lic1/27000 101), start Mon 3/2 8:00, 8 licenses, PID: 77
\t3 RESERVATIONs for GROUP cfd (lic1/27000)
    bob n2 /dev/tty (v1.0) (lic1/27000 102) queued for 12 licenses
"""
RLM = """\
rlmutil v15.1
\tacme license pool status on lic1 (port 4000)
\tsolver v2.0, pool: 1
\t\tcount: 10, # res: 2, inuse: 3, exp: permanent
\tsolver v3.0, pool: 2
\t\tcount: 5, # reservations: 0, inuse: 0, exp: permanent
\tviewer v1.0
\t\tUNCOUNTED, inuse: 4
\tacme license usage status on lic1 (port 4000)
\tsolver v2.0: alice@n1 3/0 at 03/02 08:00  (handle: 4a)
"""
DSLS_CSV = """\
admin >Editor,EditorId,Feature,Expiration Date,Count,Inuse,Tokens,Host,User,Queue Position,
Acme,1,solver,2030-01-01,10,7,3,n1 (1.0)/10.0.0.1,alice,,
Acme,1,solver,2030-01-01,10,7,4,n2 (2.0)/10.0.0.2,bob,,
Acme,1,solver,2030-01-01,10,7,9,n2 (2.0)/10.0.0.2,bob,1,
Acme,1,solver,2031-01-01,5,0,
"""
DSLS_TEXT = """\
admin >\tAcme (1)
\t\tsolver maxReleaseNumber: 2 type: Token count:   10 inuse:  4 customerId: 1
\t\t\tinternal Id: x granted since: today by user: alice on host: n1 (1.0)/10.0.0.1
\t\t\t\ttokens: 4
"""
LMX = """\
LM-X License Server on 6200@lic1:
Feature: solver Version: 1.0 Vendor: ACME
4 of 10 license(s) used:
4 license(s) used by alice@n1 [10.0.0.1]
"""
LSDYNA = """\
PROGRAM          EXPIRATION CPUS  USED   FREE    MAX | QUEUE
solver           12/30/2030          -      2     10 |     1
 alice     55@n1  3
other            12/30/2030          5      2     10 |     0
                   LICENSE GROUP     8      2     10 |     0
"""
ALL = [FLEXNET, RLM, DSLS_CSV, DSLS_TEXT, LMX, LSDYNA]


def counts(text, name="solver"):
    feature = parse_status(text, "status").feature(name)
    return feature.total, feature.in_use, feature.free


def releasable(*arguments, **options):
    command = [sys.executable, "-m", "slurm_releasable", "license-server", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=60, **options)


def utility(folder, script, name="lmutil"):
    path = folder / name
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    return path


@pytest.mark.parametrize(
    ("text", "kind", "expected", "holders", "queued"),
    [
        (FLEXNET, "flexlm", (20, 11, 9), [("alice", "n1", 8)], 12),
        (RLM, "rlm", (17, 3, 12), [("alice", "n1", 3)], 0),
        (DSLS_CSV, "dsls", (15, 7, 8), [("alice", "n1", 3), ("bob", "n2", 4)], 9),
        (DSLS_TEXT, "dsls", (10, 4, 6), [("alice", "n1", 4)], 0),
        (LMX, "lmx", (10, 4, 6), [("alice", "n1", 4)], 0),
        (LSDYNA, "lsdyna", (10, 3, 2), [("alice", "n1", 3)], 1),
    ],
)
def test_each_format_is_recognized_and_counted(text, kind, expected, holders, queued):
    report = parse_status(text, "status")
    feature = report.feature("SOLVER")
    assert (report.format, counts(text), feature.queued) == (kind, expected, queued)
    assert [(each.user, each.host, each.count) for each in feature.holders] == holders


@pytest.mark.parametrize("text", ALL)
def test_output_cut_anywhere_never_shows_more_free(text):
    for length in range(len(text)):
        try:
            free = counts(text[:length])[2]
        except ReleasableError:
            continue
        assert free <= counts(text)[2], text[:length]


@pytest.mark.parametrize("text", [FLEXNET, RLM, LMX])
def test_a_server_listed_twice_counts_once_and_two_servers_add(text):
    assert counts(text + text) == counts(text)
    assert counts(text + text.replace("lic1", "lic2")) == tuple(2 * n for n in counts(text))


def test_flexnet_holder_has_what_lmremove_needs():
    holder = parse_status(FLEXNET, "status").feature("solver").holders[0]
    assert (holder.server, holder.handle, holder.pid) == ("27000@lic1", "101", 77)


def test_flexnet_reservations_count_when_stated_apart():
    text = FLEXNET.replace("11 licenses in use", "8 floating non-reserved licenses in use")
    assert counts(text) == (20, 11, 9)


def test_overdraft_is_not_negative():
    assert counts(FLEXNET.replace("of 11", "of 25")) == (20, 25, 0)


@pytest.mark.parametrize(
    ("text", "status"),
    [
        (FLEXNET.replace("SOLVERD: UP v11.18.2", "SOLVERD: Down. (-97,121)"), "vendor daemon down"),
        (FLEXNET.replace("license server UP (MASTER)", "Cannot connect (-15,10)"), "server down"),
        ('rlmutil v15.1\nError connecting to "rlm" server\n', "server down"),
        ("rlm status on lic1\nName Port Running Restarts\nacme 4000 No 3\n", "vendor daemon down"),
        ("admin > Ready: no\n" + DSLS_CSV, "server down"),
        ("LM-X End-user Utility\nUnable to connect to license server\n", "server down"),
        ("LM-X End-user Utility\nThere are no license server(s) available.\n", "server down"),
        ("rlmutil v15.1\nNo RLM servers answered\n", "server down"),
        ("admin > No route to host\n", "server down"),
        ("Using default server 1@lic1\nRequest timed out\n", "server down"),
        ("Flexible License Manager status\nlic1 is not responding\n", "server down"),
        ("Using user specified server 1@lic1\n*** ERROR cannot open socket\n", "server down"),
    ],
)
def test_down_is_never_a_count(text, status):
    with pytest.raises(ServerUnavailableError) as caught:
        counts(text)
    assert caught.value.status == status


@pytest.mark.parametrize("text", ["", "42\n", "<html>Total of 5 licenses</html>", "rlmutil v15\n"])
def test_unknown_output_is_refused(text):
    with pytest.raises(InputError):
        counts(text)


def test_a_misspelled_feature_gets_the_nearest():
    with pytest.raises(InputError, match="it has solver"):
        counts(FLEXNET, "sovler")


def test_free_prints_one_number_from_a_live_server(tmp_path):
    (tmp_path / "status").write_text(FLEXNET)
    utility(tmp_path, f'[ "$*" = "lmstat -a -c 27000@lic1" ] && cat {tmp_path}/status')
    environment = {**os.environ, "PATH": f"{tmp_path}:{os.defpath}"}
    result = releasable("--feature=solver", "--server=27000@lic1", "--free", env=environment)
    assert (result.returncode, result.stdout) == (0, "9\n")


@pytest.mark.parametrize(
    ("name", "arguments", "text"),
    [
        ("rlmutil", "rlmstat -a -c 4000@lic1", RLM),
        ("DSLicSrv", "-admin -run connect lic1 4000; getLicenseUsage -csv", DSLS_CSV),
        ("lmxendutil", "-licstat -host lic1 -port 4000", LMX),
        ("lstc_qrun", "-s 4000@lic1 -R", LSDYNA),
    ],
)
def test_each_utility_gets_its_own_arguments(tmp_path, name, arguments, text):
    (tmp_path / "status").write_text(text)
    program = utility(tmp_path, f'[ "$*" = "{arguments}" ] && cat {tmp_path}/status', name)
    result = releasable("--feature=solver", "--server=4000@lic1", "--program", program, "--json")
    assert json.loads(result.stdout)["total"] == counts(text)[0]


@pytest.mark.parametrize(
    ("ending", "status", "message"),
    [("sleep 600", 1, "no answer"), ("kill -9 $$", 1, "signal 9"), ("yes", 2, "limit")],
)
def test_a_utility_that_does_not_finish_gives_no_count(tmp_path, ending, status, message):
    (tmp_path / "status").write_text(FLEXNET)
    program = utility(tmp_path, f"cat {tmp_path}/status; {ending}")
    timeout = 0.5 if "sleep" in ending else 30
    result = releasable(
        "--feature=solver", "--server=1@lic1", "--free", "--timeout", timeout, "--program", program
    )
    assert (result.returncode, result.stdout) == (status, "")
    assert message in result.stderr


def test_an_uncounted_feature_is_always_enough():
    result = releasable("--feature=viewer", "--from-file=-", "--free", input=RLM)
    assert result.stdout == "2147483647\n"


@pytest.mark.skipif(not SAMPLES.is_dir(), reason=f"the real servers' output is not in {SAMPLES}")
def test_real_servers_output():
    for file, expected in json.loads((SAMPLES / "expected.json").read_text()).items():
        text = read_text(SAMPLES / file)
        if expected["status"] != "up":
            with pytest.raises(ServerUnavailableError) as caught:
                parse_status(text, file)
            assert caught.value.status == expected["status"]
            continue
        report = parse_status(text, file)
        features = report.features()
        assert (report.format, len(features)) == (expected["format"], expected["feature_count"])
        for name, right in expected["features"].items():
            assert {"total": features[name].total, "in_use": features[name].in_use} == right


def ask_as_plugin(program, features="solver", server="4000@lic1"):
    environment = os.environ | {
        "TZ": "UTC",
        "RELEASABLE_SERVER": server,
        "RELEASABLE_STATUS_PROGRAM": str(program),
        "RELEASABLE_FEATURES": features,
    }
    return releasable("--for-plugin", "--timeout=20", env=environment)


def test_the_plugin_gets_every_feature_from_one_query(tmp_path):
    status = FLEXNET.replace("alice n1", "LAB\\ROOT N1.example.com").replace("3/2 ", "3/2/2026 ")
    status += "    Zoë [x]% - /dev/tty (v1.0) (lic1/27000 103), start soon\n"
    status += "Users of viewer:  (Uncounted, node-locked)\n"
    (tmp_path / "status").write_text(status)
    program = utility(tmp_path, f"echo >>{tmp_path}/calls; cat {tmp_path}/status")
    nearest = "the server lists no feature 'veiwer'; it has viewer, solver"
    assert ask_as_plugin(program, "SOLVER viewer veiwer").stdout.splitlines() == [
        "releasable_answer 1",
        "feature SOLVER 20 9 12",
        "checkout 8 0 LAB\\ROOT N1.example.com 77 1772438400 1772438460 101 27000@lic1",
        "checkout 1 - Zo%C3%AB%20%5Bx%5D%25 %2D - - - 103 27000@lic1",
        "feature viewer 2147483647 2147483647 0",
        "problem veiwer " + nearest.replace(" ", "%20"),
        "end",
    ]
    assert (tmp_path / "calls").read_text() == "\n"


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("echo 'Error getting status: Cannot connect (-15,570)'", "server down"),
        ("true", "empty"),
        ("echo 42; echo 43", "not the status of"),
        ("yes", "limit"),
    ],
)
def test_the_plugin_gets_one_line_and_no_count_from_a_failure(tmp_path, script, cause):
    result = ask_as_plugin(utility(tmp_path, script))
    assert (bool(result.returncode), result.stdout, result.stderr.count("\n")) == (True, "", 1)
    assert cause in result.stderr


@pytest.mark.parametrize(
    ("arguments", "text"),
    [
        ("lmstat -a -c 1@down,4000@lic1", FLEXNET),
        ("-a -c 1@down,4000@lic1", FLEXNET),
        ("rlmstat -a -c 1@down:4000@lic1", RLM),
        ("-admin -run connect lic1 4000; getLicenseUsage -csv", DSLS_CSV),
        ("-licstat -host lic1 -port 4000", LMX),
        ("-s 4000@lic1 -R", LSDYNA),
    ],
)
def test_a_utility_of_any_name_is_asked_for_a_list_of_servers(tmp_path, arguments, text):
    (tmp_path / "status").write_text(text)
    script = f'[ "$*" = "{arguments}" ] && cat {tmp_path}/status'
    program = utility(tmp_path, script, "ask")
    report = query_server("1@down,4000@lic1", str(program), None, 60)
    assert report.feature("solver").total == counts(text)[0]


def test_a_renamed_utility_is_not_believed_about_its_default_server(tmp_path):
    (tmp_path / "right").write_text(LSDYNA)
    (tmp_path / "default").write_text(LSDYNA.replace(" 10 ", " 99 "))
    script = f'cd {tmp_path}; if [ "$1" = -s ]; then cat right; else cat default; fi'
    program = utility(tmp_path, script, "ask")
    assert query_server("4000@lic1", str(program), None, 60).feature("solver").total == 10


def test_an_lsdyna_program_is_charged_with_its_groups_checkouts():
    feature = parse_status(LSDYNA, "status").feature("other")
    assert (feature.holders, [each.pid for each in feature.checkouts]) == ([], [55])


@pytest.mark.parametrize(
    ("who", "user", "host"),
    [
        ("alice n1", "alice", "n1"),
        ("ann lee n1 /dev/pts/3", "ann lee", "n1"),
        ("ann lee 2 desk localhost:10.0", "ann lee 2", "desk"),
        ("Ann Lee DESK desk", "Ann Lee", "DESK"),
        ("Ann O'Lee Jr. desk x&7|", "Ann O'Lee Jr.", "desk"),
        ("Ann Lee desk_7 x&7 |y", "Ann Lee", "desk_7"),
        ("ann desk x7 2017.06", "ann", "desk"),
        ("ann desk /dev/tty solver run", "ann", "desk"),
        ("root desk my model", "root", "desk"),
    ],
)
def test_flexnet_user_names_may_hold_spaces(who, user, host):
    text = FLEXNET.replace("alice n1 /dev/tty", who)
    holder = parse_status(text, "status").feature("solver").holders[0]
    assert (holder.user, holder.host) == (user, host)


@pytest.fixture
def central_europe(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
        time.tzset()
        yield
    time.tzset()


def epoch(utc):
    return datetime.fromisoformat(f"{utc}Z").timestamp()


@pytest.mark.parametrize(
    ("words", "clock", "now", "earliest", "width"),
    [
        ("Mon 3/2 8:00", None, "2026-03-02 07:00:30", "2026-03-02 07:00", 60),
        ("Thu 12/31 23:59", None, "2027-01-01 05:00", "2026-12-31 22:59", 60),
        ("01/01 00:00", None, "2026-12-31 22:59:50", "2026-12-31 23:00", 60),
        ("02/29 12:00", None, "2025-03-01 00:00", "2024-02-29 11:00", 60),
        ("Sun 3/2 8:00", None, "2026-03-05 00:00", "2025-03-02 07:00", 60),
        ("Sun 10/25 2:30", None, "2026-10-25 12:00", "2026-10-25 00:30", 3660),
        ("3/2/26 12:55:06 AM", None, "2026-03-05 00:00", "2026-03-01 23:55:06", 1),
        ("Mar 2, 2026, 1:55:06 PM", None, "2026-03-05 00:00", "2026-03-02 12:55:06", 1),
        ("2026-07-01 09:29", None, "2026-07-05 00:00", "2026-07-01 07:29", 60),
        ("Mon 3/2 1:00", "Mon 3/2/2026 02:00", "2026-03-02 07:00:30", "2026-03-02 06:00", 60),
        ("Mon 3/2 9:00", None, "2026-03-02 07:00", None, 0),
        ("13/45 8:00", None, "2026-03-02 07:00", None, 0),
    ],
)
@pytest.mark.usefixtures("central_europe")
def test_a_start_time_is_bounded(words, clock, now, earliest, width):
    report = Report("any", [Pool("solver", holders=[Holder("a", "n1", 1, start=words)])])
    report.clock = clock
    expected = earliest and (epoch(earliest), epoch(earliest) + width)
    assert start_times(report, epoch(now)).get(words) == expected


@pytest.mark.parametrize(
    ("text", "pid", "start"),
    [
        (FLEXNET, 77, "Mon 3/2 8:00"),
        (RLM, None, "03/02 08:00"),
        (DSLS_TEXT.replace("today", "3/2/26 1:55:06 PM"), None, "3/2/26 1:55:06 PM"),
        (
            "Editor,EditorId,Feature,Count,Inuse,Host,User,Active Process,Granted Since,\n"
            "Acme,1,solver,9,1,n1,alice,/bin/solve ( 31),2026-03-02 08:00:01,\n",
            31,
            "2026-03-02 08:00:01",
        ),
        (
            LMX + "Login time: 2026-03-02 07:00   Checkout time: 2026-03-02 08:00\n",
            None,
            "2026-03-02 08:00",
        ),
        (LSDYNA, 55, None),
    ],
)
def test_each_format_gives_the_pid_and_start_that_it_has(text, pid, start):
    holder = parse_status(text, "status").feature("solver").holders[0]
    assert (holder.pid, holder.start) == (pid, start)


def test_rlm_reservations_are_beside_the_count():
    assert counts(RLM.replace("3/0", "3/1")) == (17, 4, 12)


def test_a_token_based_product_is_listed_but_is_never_enough(tmp_path):
    status = RLM.replace("UNCOUNTED, inuse: 4", "Token-based license")
    shown = releasable("--feature=viewer", "--from-file=-", input=status)
    assert (shown.returncode, "viewer   token-based" in shown.stdout) == (0, True)
    free = releasable("--feature=viewer", "--from-file=-", "--free", input=status)
    assert (free.returncode, free.stdout, "no count of its own" in free.stderr) == (1, "", True)
    assert "problem viewer" in format_answer(parse_status(status, "status"), ["viewer"], 0)


def test_a_product_of_an_unknown_kind_is_listed_without_a_count():
    status = RLM.replace("UNCOUNTED, inuse: 4", "Metered")
    listing = json.loads(releasable("--from-file=-", "--json", input=status).stdout)
    assert listing["without_count"] == {"viewer": "cannot read 'Metered'"}


@pytest.mark.parametrize(
    ("lines", "holders"),
    [
        (["n1 (0-1.1)/10.0.0.1 ann /opt/my sim ( 7) {since} tokens: 4"], [("ann", 4, 7)]),
        (["n1 (0-1.1)/10.0.0.1 Ann Lee C:\\My Sim\\a.exe {since}"] * 2, [("Ann Lee", 1, None)] * 2),
        (["n1 (0-1.1)/10.0.0.1 Ann Lee sim ( 7) {since}"], [("Ann Lee", 1, 7)]),
        (
            ["internal Id: x {since} by user: ann on host: n1 (0-1.1)/10.0.0.1"]
            + ["n1 (0-1.1)/10.0.0.1 ann /bin/sim {since}"] * 2,
            [("ann", 1, None)],
        ),
    ],
)
def test_dsls_text_lists_grants_or_processes(lines, holders):
    text = DSLS_TEXT.partition("\t\t\tinternal")[0] + "\n".join(lines)
    report = parse_status(text.format(since="granted since: 3/2/26 1:55:06 PM"), "status")
    found = report.feature("solver").holders
    assert [(each.user, each.count, each.pid) for each in found] == holders
    assert {(each.host, each.start) for each in found} == {("n1", "3/2/26 1:55:06 PM")}


def test_dsls_columns_may_be_padded_and_in_any_order():
    rows = [line.split(",") for line in DSLS_CSV.removeprefix("admin >").splitlines()]
    rows = [(row + [""] * 4)[:10] for row in rows]
    assert counts("\n".join(" ; ".join(reversed(row)) for row in rows)) == counts(DSLS_CSV)


def test_sync_finds_what_a_released_job_has_kept():
    def job(number, node, tokens, phase):
        record = Record(phase, {"license/a@s": tokens}) if phase else None
        facts = ("", "", "root", "", "", {"license/a@s": tokens}, "", record)
        return Job(number, *facts, nodes=(node,))

    jobs = [job(1, "n1", 5, "RELEASED"), job(2, "n1", 4, None), job(3, "n2", 5, "WAITING")]
    checkouts = [Holder("ROOT", "N1.lab", 7), Holder("root", "n3", 5), Holder("bob", "n2", 5)]
    assert kept_tokens("license/a@s", jobs, checkouts) == {1: 3}


def test_a_server_that_hangs_leaves_time_for_the_next_of_a_list(monkeypatch):
    timeouts = []

    def run_program(command, timeout, *_):
        timeouts.append(timeout)
        if "hung" in command:
            raise ProgramTimeoutError("no answer")
        return Finished(0, LMX, "")

    monkeypatch.setattr("slurm_releasable.site.license_server.query.run_program", run_program)
    assert query_server("1@hung,1@lic1", "almutil", None, 600).feature("solver").total == 10
    assert timeouts[0] <= 300 < timeouts[1]


@pytest.mark.parametrize("text", ALL)
def test_a_damaged_status_is_refused_or_gives_a_well_formed_answer(text):
    chance = random.Random(text)
    junk = ["", " ", "\n", "\0", '"', "%", "²", "٣", "\udcff", "-1", "9" * 30, "0/0", "99:99", "@"]
    word, number = r"[!-Z\\^-~]+", r"\d{1,10}"
    line = (
        rf"feature solver( {number}){{3}}|problem solver {word}"
        rf"|checkout {number} (\d+|-) {word} {word}( (\d+|-)){{3}} {word} {word}"
    )
    for _ in range(300):
        pieces = re.split(r"(\W)", text)
        for _ in range(3):
            pieces[chance.randrange(len(pieces))] = chance.choice(junk)
        with contextlib.suppress(ReleasableError):
            answer = format_answer(parse_status("".join(pieces), "status"), ["solver"], 1.8e9)
            assert all(re.fullmatch(line, each) for each in answer.splitlines()[1:-1]), answer
