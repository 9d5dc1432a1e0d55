from dataclasses import replace

import pytest

from slurm_releasable.site.explain import explain
from slurm_releasable.site.live import Count, Job
from slurm_releasable.site.metrics import prometheus_text
from slurm_releasable.site.silent_nodes import Holder, Silence
from slurm_releasable.site.status import Status, as_named, resource_status, status_of
from slurm_releasable.site.status_output import status_text
from slurm_releasable.slurm.record import Record

ABAQUS = "license/abaqus"


def job(phase=None, count=0, state="SUSPENDED", reason="None", requests=(ABAQUS,), **fields):
    record = Record(phase, {ABAQUS: count}, **fields) if phase else None
    return Job(
        1, "1", state, "alice\x1b[2J", "low", reason, dict.fromkeys(requests, 1), "name", record
    )


def test_a_held_jobs_tokens_and_its_victims_count_once():
    jobs = [job("HOLDING", 7), job("DRAINING", 4), job("DRAINING", 4), job("REACQUIRING", 1)]
    jobs += [job("RELEASED", 2), job("WAITING", 3), job("RUNNING", 5), job("ENDED", 9)]
    status = resource_status(ABAQUS, Count(20, 13, 7), jobs, Silence())
    assert (status.in_transit, status.lent) == (9, 5)


@pytest.mark.parametrize(
    ("pending", "words"),
    [
        (job("PENDING", 5, "PENDING", "Licenses", cause="protected"), "MinRunTime"),
        (job("PENDING", 5, "PENDING", "BeginTime", cause="backoff", retry=60), "00:01:00Z"),
        (job("PENDING", 5, "PENDING", "Licenses", cause="no-server"), "neither Server nor"),
        (job("PENDING", 5, "PENDING", "Licenses", cause="server"), "use outside Slurm"),
        (job("PENDING", 5, "PENDING", "Licenses", cause="owned"), "other accounts own"),
        (job("PENDING", 5, "PENDING", "Licenses", cause="newer"), "cause newer"),
        (job("PENDING", 5, "PENDING", "JobHeldUser", cause="protected"), "JobHeldUser"),
        (job(state="PENDING", requests=("license/other",)), "no releasable tokens"),
        (job(state="PENDING", reason="Priority"), "ahead of it"),
    ],
)
def test_why_a_job_is_pending(pending, words):
    assert words in explain(pending, [ABAQUS])


@pytest.mark.parametrize(
    ("waiting", "words"),
    [
        (job("PENDING", 5, "PENDING", "Licenses", cause="reservation"), "a shorter time limit"),
        (job("RELEASED", 5, cause="reclaimed"), "takes them back"),
        (job("RELEASED", 5, cause="owner"), "takes its share back"),
        (job("WAITING", 5, cause="headroom"), "for people outside Slurm"),
        (job("DRAINING", 5, cause="server", fields={"why": "owner"}), "still shows its checkouts"),
        (job("WAITING", 5, cause="limit"), "a limit of its account"),
        (job("HOLDING", 5, "CONFIGURING", cause="boot"), "powered up"),
        (job("DRAINING", 5, "RUNNING", cause="preempted"), "about to be suspended"),
        (job("RELEASED", 5, cause="backoff", retry=60), "preempt again at 1970-01-01T00:01:00Z"),
    ],
)
def test_why_a_job_waits(waiting, words):
    assert words in explain(waiting, [ABAQUS])


@pytest.mark.parametrize(
    ("jobs", "free"),
    [
        ([], 6),
        ([job("RUNNING", 4, "RUNNING", nodes=("n2",))], 10),
        ([job("RUNNING", 4, "RUNNING")], 6),
        ([replace(job("HOLDING", 3, "CONFIGURING"), id=2)], 9),
    ],
    ids=["ended", "still charged", "requeued and running elsewhere", "charged to a held job"],
)
def test_withheld_tokens_are_not_free(jobs, free):
    silence = Silence([Holder(1, {ABAQUS: 4}, {"n2": 70})])
    status = resource_status(ABAQUS, Count(20, 10, 10), jobs, silence)
    assert (status.free, status.withheld) == (free, 4)


@pytest.mark.parametrize(
    ("shown", "asked", "label"),
    [
        ("12_4", "12_4", "12_4"),
        ("12_4", "12", "12_4"),
        ("12_40", "12_4", None),
        ("12_[1-9:2%4]", "12_5", "12_5"),
        ("12_[1-9:2%4]", "12_4", None),
        ("12_[1,7-8]", "12_8", "12_8"),
        ("112_[1-9]", "12_4", None),
    ],
)
def test_an_array_s_task_is_found_by_its_label(shown, asked, label):
    found = as_named(replace(job(), label=shown), asked)
    assert (found and found.label) == label


def test_a_mistake_is_named_in_the_text_and_in_a_metric():
    mistake = 'releasable.conf:2: bad Mode "x"'
    status = Status(100, True, "Enforce", False, [], [], [], config_mistake=mistake)
    assert f"Mistake: {mistake}" in status_text(status)
    assert {
        "releasable_config_ok 0",
        'releasable_config_mistake{mistake="releasable.conf:2: bad Mode \\"x\\""} 1',
    } <= set(prometheus_text(status).splitlines())


def test_output():
    jobs = [job("WAITING", 3, since=40, cause="server")]
    silence = Silence([Holder(7, {ABAQUS: 2}, {"n2": 70})])
    resources = [
        resource_status(ABAQUS, Count(10, 8, 2), jobs, silence),
        resource_status('a"b', None, [], silence),
    ]
    status = Status(
        100, True, "Quiesce", False, resources, [status_of(jobs[0])], [], silence.nodes()
    )
    assert "n2           7     license/abaqus=2  00:00:30" in status_text(status)
    assert "\x1b" not in status_text(status)
    assert "00:01:00  -        first in line to resume, but the license server" in status_text(
        status
    )
    assert {
        'releasable_lent_tokens{resource="license/abaqus"} 3',
        'releasable_lent_tokens{resource="a\\"b"} 0',
        'releasable_oldest_job_seconds{resource="license/abaqus",phase="WAITING"} 60',
        'releasable_mode{mode="Quiesce"} 1',
        "releasable_enabled 1",
        "releasable_config_ok 1",
        'releasable_withheld_tokens{resource="license/abaqus"} 2',
        'releasable_silent_node{node="n2"} 1',
    } <= set(prometheus_text(status).splitlines())
