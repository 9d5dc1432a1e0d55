"""Whom a job waits for, and until when. It is now 1000, and the pool has 10 tokens."""

import math
from dataclasses import replace

import pytest

from slurm_releasable.site.forecast import Queue, is_charged
from slurm_releasable.site.live import Count, Job
from slurm_releasable.site.outlook import Outlooks
from slurm_releasable.site.ranks import Partition, Qos, Ranks
from slurm_releasable.slurm.record import Record
from slurm_releasable.slurm.releasable_conf import parse_releasable_conf

ABAQUS = "license/abaqus"
NOW = 1000
WEEK = 7 * 86400
RANKS = Ranks(
    {
        "low": Partition(1, "suspend"),
        "fixed": Partition(1, "off"),
        "middle": Partition(2, "suspend"),
        "urgent": Partition(3, "off"),
        "lenient": Partition(3, "off", overtime=600),
    }
)


def running(number, partition, tokens, left, start=900, state="RUNNING", record=None):
    job = Job(number, str(number), state, "bob", partition, "None", {ABAQUS: tokens}, "name")
    return replace(job, record=record, nodes=("n1",), start=start, time_limit=left)


def victim(number, partition, tokens, left, phase="WAITING", cause="tokens", **fields):
    record = Record(phase, {ABAQUS: tokens}, cause=cause, **{"owed": 800} | fields)
    return running(number, partition, tokens, left, 100, "SUSPENDED", record)


def pending(number, partition, tokens, cause="no-victims"):
    record = Record("PENDING", {ABAQUS: tokens}, cause=cause) if cause else None
    return replace(running(number, partition, tokens, 60, 0, "PENDING", record), nodes=())


def outlook(*jobs, unseen=0, partial=False, conf="", **facts):
    """That of the first job. `unseen` tokens are used by none of `jobs`."""
    used = unseen + sum(job.asks(ABAQUS) for job in jobs if is_charged(job))
    facts = {"pools": {(ABAQUS, ""): Count(10, used, 10 - used)}, "ranks": RANKS} | facts
    settings = parse_releasable_conf(f"LicenseName=abaqus {conf}".encode(), "releasable.conf")
    return Outlooks(Queue(NOW, list(jobs), **facts), settings, partial).of(jobs[0])


def summary(found):
    return [each.id for each in found.blockers], found.latest and found.latest - NOW


LOW = victim(1, "low", 10, 500)
URGENT = running(2, "urgent", 4, 60)
RESUMED = running(3, "low", 4, 90, 200, record=Record("RUNNING", since=900, suspends=1, owed=700))


@pytest.mark.parametrize(
    ("jobs", "blockers", "seconds"),
    [
        pytest.param([LOW, URGENT, running(3, "urgent", 4, 90)], [2, 3], 90, id="all must end"),
        pytest.param(
            [victim(1, "low", 6, 500), URGENT, running(3, "urgent", 4, math.inf)],
            [2, 3],
            60,
            id="the first to end frees enough",
        ),
        pytest.param([LOW, URGENT, running(3, "low", 2, WEEK)], [2], 60, id="not its borrower"),
        pytest.param(
            [victim(1, "low", 8, 500), URGENT, running(3, "low", 3, 90, start=50)],
            [2, 3],
            90,
            id="an equal that ran all along",
        ),
        pytest.param(
            [victim(1, "low", 8, 500), URGENT, running(3, "fixed", 3, 90)],
            [2, 3],
            90,
            id="an equal that cannot be suspended",
        ),
        pytest.param(
            [LOW, URGENT, victim(3, "middle", 10, 300)], [2, 3], 360, id="a victim ahead of it"
        ),
        pytest.param(
            [victim(1, "low", 5, 500), victim(3, "middle", 5, 300), running(2, "urgent", 10, 60)],
            [2, 3],
            60,
            id="a victim ahead that resumes beside it",
        ),
        pytest.param([victim(3, "middle", 10, 300), LOW, URGENT], [2], 60, id="none behind it"),
        pytest.param(
            [LOW, URGENT, victim(3, "middle", 10, 300, "RELEASED", "operator")],
            [2],
            60,
            id="not a job that an operator suspended",
        ),
        pytest.param([LOW, URGENT, victim(3, "middle", 11, 300)], [2], 60, id="nor one too large"),
        pytest.param(
            [victim(1, "urgent", 6, 60, "RELEASED", "backoff"), running(3, "low", 10, 90)],
            [3],
            90,
            id="a rolled-back srun has no borrowers",
        ),
        pytest.param([victim(1, "low", 6, 500), URGENT, RESUMED], [2, 3], 60, id="an equal's turn"),
        pytest.param([LOW, URGENT, RESUMED], [2], 60, id="unless the two never fit"),
        pytest.param([LOW, running(2, "lenient", 4, 60)], [2], 660, id="OverTimeLimit"),
        pytest.param([LOW, replace(URGENT, time_used=45)], [2], 15, id="time used"),
        pytest.param(
            [victim(1, "low", 2, 500, cause="limit"), URGENT], [2], 60, id="room under a limit"
        ),
        pytest.param(
            [pending(5, "urgent", 10), URGENT, running(3, "low", 6, WEEK)],
            [2],
            60,
            id="a pending job does not wait for its victim",
        ),
        pytest.param(
            [pending(5, "urgent", 10, "protected"), running(3, "low", 6, 90)],
            [3],
            90,
            id="unless that is protected",
        ),
        pytest.param(
            [pending(5, "low", 10), LOW, URGENT, running(3, "low", 2, 700)],
            [2, 1, 3],
            1200,
            id="a borrower ends later by its lender's time",
        ),
        pytest.param([pending(5, "low", 6, None), LOW, URGENT], [], None, id="tokens are free"),
        pytest.param([pending(5, "urgent", 9, "resources"), URGENT], [], None, id="no memory"),
        pytest.param([victim(1, "low", 10, 500, cause="server"), URGENT], [], None, id="server"),
    ],
)
def test_whom_a_job_waits_for_and_how_long(jobs, blockers, seconds):
    assert summary(outlook(*jobs)) == (blockers, seconds)


@pytest.mark.parametrize(
    ("others", "facts", "words"),
    [
        ([running(2, "urgent", 4, math.inf)], {}, "job 2 has no time limit"),
        ([running(2, "urgent", 4, 60, state="SUSPENDED")], {}, "job 2 does not run now"),
        ([victim(3, "middle", 10, 300, cause="hook")], {}, "job 3 does not run now"),
        ([URGENT], {"unseen": 1, "partial": True}, "PrivateData hides"),
        ([URGENT], {"unseen": 1}, "used outside Slurm"),
    ],
)
def test_no_time_is_given_where_no_limit_bounds_the_wait(others, facts, words):
    found = outlook(LOW, *others, **facts)
    assert found.latest is None
    assert words in found.caveats[0]


@pytest.mark.parametrize(
    ("conf", "words"),
    [
        ("", "can take its tokens first"),
        ("MaxSuspendTime=1000", "until it reaches MaxSuspendTime=00:16:40 in 00:13:20"),
        ("MaxSuspendTime=200", "no further job starts"),
    ],
)
def test_further_jobs_can_come_until_max_suspend_time(conf, words):
    suspended_for_200 = replace(LOW, time_limit=1200, time_used=700)
    assert words in outlook(suspended_for_200, URGENT, conf=conf).caveats[-1]


def test_a_quiesced_plugin_suspends_no_borrower():
    found = outlook(LOW, URGENT, running(3, "low", 2, WEEK), hands_over=False)
    assert summary(found) == ([2, 3], WEEK)


def test_a_job_on_its_cores_must_end_too():
    others = [replace(running(n, "urgent", 0, n * 100), requests={}) for n in (3, 4)]
    cpus = {1: {"n1": {0, 1}}, 3: {"n1": {1}}, 4: {"n1": {2}, "n2": {0}}}
    assert summary(outlook(LOW, URGENT, *others, cpus=cpus)) == ([2, 3], 300)


def test_a_gres_is_counted_on_the_victim_s_own_nodes():
    def on(node, job):
        return replace(job, requests={"gres/license:abaqus": 10}, nodes=(node,))

    low = on("n1", replace(LOW, record=replace(LOW.record, tokens={"gres/license": 10})))
    jobs = [low, on("n1", URGENT), on("n2", running(3, "urgent", 10, 30))]
    pools = {("gres/license", node): Count(10, 10, 0) for node in ("n1", "n2")}
    assert summary(outlook(*jobs, pools=pools)) == ([2], 60)


def test_a_hold_ends_at_release_timeout_and_costs_the_job_no_time():
    record = Record("HOLDING", {ABAQUS: 4}, since=990, fields={"flags": "unlaunched"})
    held = replace(URGENT, state="CONFIGURING", record=record, time_used=10)
    low = victim(1, "low", 10, 500, "DRAINING", "preempted", for_job=2)
    assert summary(outlook(held, low, release_timeout=lambda job: 30)) == ([1], 30)
    assert summary(outlook(low, held, release_timeout=lambda job: 30)) == ([2], 90)


def test_under_preempt_qos_the_qos_says_who_outranks():
    low, urgent = replace(LOW, qos="normal"), replace(running(2, "low", 4, 60), qos="urgent")
    borrower = replace(running(3, "low", 2, WEEK), qos="normal")
    qos = {"normal": Qos(preempt_mode="suspend"), "urgent": Qos(frozenset({"normal"}), "suspend")}
    assert summary(outlook(low, urgent, borrower, ranks=replace(RANKS, qos=qos))) == ([2], 60)
    unknown = outlook(low, urgent, borrower, ranks=replace(RANKS, qos={}))
    assert summary(unknown) == ([2, 3], WEEK)
    assert "slurmdbd" in unknown.caveats[-1]
