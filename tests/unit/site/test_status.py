import pytest

from slurm_releasable.site.explain import explain
from slurm_releasable.site.live import Count, Job
from slurm_releasable.site.silent_nodes import Holder, Silence
from slurm_releasable.site.status import Status, resource_status, status_of
from slurm_releasable.site.status_output import prometheus_text, status_text
from slurm_releasable.slurm.record import Record

ABAQUS = "license/abaqus"


def job(phase=None, count=0, state="SUSPENDED", reason="None", requests=(ABAQUS,), **fields):
    record = Record(phase, {ABAQUS: count}, **fields) if phase else None
    return Job(1, "1", state, "alice\x1b[2J", "low", reason, requests, "name", record)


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
        (job("PENDING", 5, "PENDING", "Licenses", cause="newer"), "cause newer"),
        (job("PENDING", 5, "PENDING", "JobHeldUser", cause="protected"), "JobHeldUser"),
        (job(state="PENDING", requests=("license/other",)), "no releasable tokens"),
        (job(state="PENDING", reason="Priority"), "ahead of it"),
    ],
)
def test_why_a_job_is_pending(pending, words):
    assert words in explain(pending, [ABAQUS])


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
    assert "00:01:00  first in line to resume, but the license server" in status_text(status)
    assert {
        'releasable_lent_tokens{resource="license/abaqus"} 3',
        'releasable_lent_tokens{resource="a\\"b"} 0',
        'releasable_oldest_job_seconds{resource="license/abaqus",phase="WAITING"} 60',
        'releasable_mode{mode="Quiesce"} 1',
        "releasable_enabled 1",
        'releasable_withheld_tokens{resource="license/abaqus"} 2',
        'releasable_silent_node{node="n2"} 1',
    } <= set(prometheus_text(status).splitlines())
