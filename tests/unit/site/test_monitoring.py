"""From the plugin's status file to what `status` prints, and on to the alerts."""

import json
import os
import re
import shutil
import subprocess
from dataclasses import asdict, replace
from pathlib import Path

import pytest
import yaml

from slurm_releasable.errors import SetupError
from slurm_releasable.site import live, status
from slurm_releasable.site.metrics import prometheus_text
from slurm_releasable.site.metrics_file import publish
from slurm_releasable.site.status_output import jobs_text, status_text
from slurm_releasable.slurm.record import Record
from slurm_releasable.slurm.releasable_conf import SELECT_TYPE
from slurm_releasable.slurm.status_file import NAME

REPOSITORY = Path(__file__).parents[3]
RULES = REPOSITORY / "etc/monitoring/releasable.rules.yml"
ALERT_TESTS = Path(__file__).with_name("alerts.yml")
ABAQUS = "license/abaqus"
SERVER = {
    "name": "27000@flex",
    "feature": "abaqus",
    "answered": 1000,
    "problem": None,
    **{"total": 120, "free": 92, "queued": 0, "outside": 8, "room": 7, "headroom": 2},
    "outside_checkouts": [
        {"user": "carol", "host": "desk1", "count": 3},
        {"user": "Ann\x1b[2J\nLee", "host": "$(pc)", "count": 1},
        {"user": "carol", "host": "desk1", "count": 4},
    ],
    "jobs": [
        {"job": 1, "requested": 90, "checked_out": 5, "charged": 90, "idle_token_seconds": 9000},
        {"job": 2, "requested": 0, "checked_out": 15, "charged": 15},
    ],
}
DOCUMENT = {
    "version": 1,
    "time": 1000,
    "started": 900,
    "of_a_later_release": [],
    "counters": {
        "handovers": 3,
        "rollbacks": {"server": 1},
        "hook_failures": {},
        "broken_invariants": 0,
        "handover_seconds": {"buckets": [[0.5, 0], [1, 2]], "sum": 7.25, "count": 3},
    },
    "resources": [
        {
            "resource": ABAQUS,
            "server": SERVER,
            "pool": 112,
            "used": 105,
            "owners": [
                {"account": "crash", "parent": None, "exists": True, "share": 60, "used": 15},
                {"account": "nvh", "parent": None, "exists": True, "share": 30, "used": 90},
            ],
        }
    ],
}
IDLER = live.Job(1, "1", "RUNNING", "alice", "low", "None", {ABAQUS: 90}, "idler", account="nvh")
UNASKED = replace(IDLER, id=2, label="2", user="bob", requests={}, account="crash")
WAITS = replace(
    IDLER,
    id=3,
    label="3",
    state="PENDING",
    requests={ABAQUS: 115},
    record=Record("PENDING", {ABAQUS: 115}, cause="server"),
)


@pytest.fixture
def cluster(tmp_path, monkeypatch):
    """Slurm's answers, beside the files that `status` reads. Returns its configuration."""
    config = {"selecttype": SELECT_TYPE, "statesavelocation": str(tmp_path), "boot_time": "900"}
    (tmp_path / "releasable.conf").write_text("LicenseName=abaqus Server=1@flex Owners=crash:60")
    (tmp_path / NAME).write_text(json.dumps(DOCUMENT))
    answers = {
        "running_config": config,
        "conf_path": tmp_path / "slurm.conf",
        "jobs": [IDLER, UNASKED, WAITS],
        "license_counts": {ABAQUS: live.Count(120, 90, 30)},
        "partitions": [{"PartitionName": "low", "PreemptMode": "SUSPEND"}],
        "reservations": [],
        "accounts": {name: live.Account("root", {}) for name in ("crash", "nvh")},
        "is_privileged": False,
    }
    for name, answer in answers.items():
        monkeypatch.setattr(live, name, lambda *_, answer=answer, **__: answer)
    return config


def rows(text):
    return [line.split() for line in text.splitlines()]


def promtool(*arguments, text=None):
    if not shutil.which("promtool"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("promtool is not installed")
    result = subprocess.run(["promtool", *arguments], input=text, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


def test_the_server_and_the_owners_are_beside_slurm_s_count(cluster):
    text = status_text(status.cluster_status())
    assert [ABAQUS, "27000@flex", "120", "28", "90", "8", "92", "0", "7", "2"] in [
        row[:-1] for row in rows(text)
    ]
    for row in (
        f"carol desk1 {ABAQUS} 7",
        rf"Ann\x1b[2J\nLee $(pc) {ABAQUS} 1",
        f"1 alice {ABAQUS} 90 5 90 2.5",
        f"2 bob {ABAQUS} 0 15 15 -",
        f"crash - {ABAQUS} 60 15 38 0",
        f"nvh - {ABAQUS} 30 90 0 60",
    ):
        assert row.split() in rows(text)


@pytest.mark.parametrize(
    ("job", "words"),
    [
        ("1", "so 85 are idle (2.5 token-hours so far)"),
        ("1", "Its account, nvh, owns 30 of license/abaqus and uses 90."),
        ("2", "has 15 checked out, so it is charged for 15"),
        ("2", "Its account, crash, owns 60"),
        ("3", r"carol on desk1 has 7, Ann\x1b[2J\nLee on $(pc) has 1."),
        ("3", "Job 2 has 15 and asked for 0."),
        ("3", "the rest are used outside Slurm"),
    ],
)
def test_a_job_is_explained(cluster, job, words):
    assert words in jobs_text(status.job_status(job))


def test_private_data_hides_other_people(cluster, monkeypatch):
    cluster["privatedata"] = "jobs"
    monkeypatch.setattr(live, "jobs", lambda **_: [IDLER, WAITS])
    for look in (status.cluster_status(), status.job_status("3")):
        shown = json.dumps(asdict(look))
        assert "alice" in shown
        assert not re.search("carol|desk1|Lee|bob|asked for 0", shown)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (None, "this host does not have StateSaveLocation"),
        ("", "the status file is damaged"),
        ("[" * 100_000, "the status file is damaged"),
        ("[]", "the status file is damaged"),
        (json.dumps(DOCUMENT | {"version": 2}), "has version 2"),
        (json.dumps(DOCUMENT).replace('"free": 92', '"free": "92"'), "free is missing or of the"),
        (json.dumps(DOCUMENT | {"time": 899}), "has not yet written"),
    ],
    ids=["login node", "empty", "deep", "list", "later", "wrong type", "earlier controller"],
)
def test_what_cannot_be_shown_is_named(cluster, tmp_path, content, words):
    if content is None:
        cluster["statesavelocation"] = str(tmp_path / "elsewhere")
    else:
        (tmp_path / NAME).write_text(content)
    for text in (status_text(status.cluster_status()), jobs_text(status.job_status("3"))):
        assert re.search(f"shown are the license server's count.*owners' shares.*{words}", text)
    metrics = prometheus_text(status.cluster_status())
    assert "releasable_status_file_ok 0" in metrics
    assert "handovers_total" not in metrics


def test_the_missing_key_is_named(cluster, tmp_path):
    (tmp_path / "releasable.conf").write_text("\nLicenseName=abaqus")
    for text in (status_text(status.cluster_status()), jobs_text(status.job_status("3"))):
        assert "releasable.conf:2 has neither Server nor CountProgram; add Server=" in text
    assert f'server_unset{{resource="{ABAQUS}"}} 1' in prometheus_text(status.cluster_status())


def test_metrics(cluster):
    text = prometheus_text(replace(status.cluster_status(), time=1042, config_mistake='a"\\\n'))
    of = f'resource="{ABAQUS}"'
    assert {
        "releasable_handovers_total 3",
        'releasable_rollbacks_total{cause="server"} 1',
        'releasable_rollbacks_total{cause="hook"} 0',
        'releasable_handover_seconds_bucket{le="1"} 2',
        'releasable_handover_seconds_bucket{le="+Inf"} 3',
        "releasable_handover_seconds_sum 7.25",
        f"releasable_outside_tokens{{{of}}} 8",
        f"releasable_idle_tokens{{{of}}} 85",
        f"releasable_excess_tokens{{{of}}} 15",
        f"releasable_server_answer_age_seconds{{{of}}} 42",
        f'releasable_owner_lent_tokens{{{of},account="crash"}} 38',
    } <= set(text.splitlines())
    assert "carol" not in text
    promtool("check", "metrics", text=f"{text}\n")


def test_the_alerts_and_the_manual_name_the_metrics_that_exist(cluster):
    metrics = set(re.findall(r"# TYPE (\S+)", prometheus_text(status.cluster_status())))
    assert set(re.findall(r"releasable_\w+", RULES.read_text())) <= metrics
    page = (REPOSITORY / "docs/monitoring.md").read_text()
    assert set(re.findall(r"`(releasable_\w+)`", page)) == metrics


def test_each_alert_fires_when_it_should():
    alerts = {rule["alert"] for rule in yaml.safe_load(RULES.read_text())["groups"][0]["rules"]}
    assert set(re.findall(r"alertname: (\w+)", ALERT_TESTS.read_text())) == alerts
    page = (REPOSITORY / "docs/monitoring.md").read_text()
    assert set(re.findall(r"`(Releasable\w+)`", page)) == alerts
    promtool("test", "rules", ALERT_TESTS)


def test_the_metrics_file_is_replaced_and_no_link_is_followed(tmp_path):
    other, path = tmp_path / "other", tmp_path / "releasable.prom"
    other.write_text("kept")
    path.symlink_to(other)
    publish(path, "new")
    assert (other.read_text(), path.read_text(), path.stat().st_mode) == ("kept", "new", 0o100644)
    assert {*tmp_path.iterdir()} == {other, path}
    with pytest.raises(SetupError, match="No such file"):
        publish(tmp_path / "missing/releasable.prom", "new")
