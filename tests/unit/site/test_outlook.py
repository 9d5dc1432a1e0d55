"""Whom a job waits for, and until when. It is now 1000, and the pool has 10 tokens."""

import math
from dataclasses import replace

import pytest

from slurm_releasable.site.live import Count, Job, Reservation
from slurm_releasable.site.outlook import Outlooks
from slurm_releasable.site.owners import Ownership, OwnerStatus
from slurm_releasable.site.queue import Queue, is_charged
from slurm_releasable.site.ranks import Partition, Ranks
from slurm_releasable.slurm.ranks import Qos
from slurm_releasable.slurm.record import Record
from slurm_releasable.slurm.releasable_conf import parse_releasable_conf
from slurm_releasable.slurm.status_file import ServerView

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


BORROWER = running(3, "low", 2, 5000)
N1 = frozenset({"n1"})


@pytest.mark.parametrize(
    ("changes", "reservation", "seconds"),
    [
        ({"record": Record("RUNNING", spared=NOW + 1)}, None, 5000),
        ({"record": Record("RUNNING", spared=NOW - 1)}, None, 60),
        ({"record": Record("RUNNING", nodes=("n2",))}, None, 5000),
        ({"reservation": "r"}, Reservation("r", 0, NOW + 5529), 5000),
        ({"reservation": "r"}, Reservation("r", 0, NOW + 5530), 60),
        ({"reservation": "r"}, Reservation("r", 0, WEEK, has_licenses=True), 5000),
        ({"reservation": "hidden"}, None, 5000),
        ({}, Reservation("r", NOW + 5100, WEEK, N1), 5000),
        ({}, Reservation("r", NOW + 5100, WEEK, frozenset({"n2"})), 60),
        ({}, Reservation("r", NOW + 100, WEEK, N1), 60),
    ],
)
def test_a_borrower_that_cannot_be_suspended_must_end(changes, reservation, seconds):
    reservations = [reservation] if reservation else []
    found = outlook(LOW, URGENT, replace(BORROWER, **changes), reservations=reservations)
    assert summary(found)[1] == seconds


def server(outside=0, headroom=0, problem=None):
    view = ServerView("1@flex", "abaqus", NOW, problem, 10, 0, 0, outside, 0, headroom)
    return {"servers": {ABAQUS: view}, "not_lent": frozenset({ABAQUS} if problem else ())}


OTHER = running(3, "urgent", 3, 90)
GREEDY = replace(OTHER, charges={ABAQUS: 6})
UNASKED = replace(OTHER, requests={}, charges={ABAQUS: 8})


@pytest.mark.parametrize(
    ("jobs", "facts", "expected"),
    [
        ([pending(5, "low", 5), URGENT, OTHER], server(), ([2, 3], 60)),
        ([pending(5, "low", 5), URGENT, OTHER], server(outside=3), ([2, 3], 90)),
        ([pending(5, "low", 5), URGENT, OTHER], server(headroom=3), ([2, 3], 90)),
        ([victim(1, "low", 5, 500), URGENT, OTHER], server(headroom=3), ([2, 3], 60)),
        ([pending(5, "low", 5), URGENT, GREEDY], server(), ([2, 3], 90)),
        ([pending(5, "low", 5, "server"), UNASKED], server(), ([3], 90)),
        ([pending(5, "urgent", 7, "server")], server(outside=4), ([], None)),
        ([pending(5, "low", 9, "server"), URGENT], server(problem="down"), ([], None)),
        ([LOW, URGENT, BORROWER], server(problem="down"), ([2, 3], 5000)),
        ([pending(5, "urgent", 10, "no-server"), URGENT, BORROWER], {}, ([2, 3], 5000)),
        ([victim(1, "low", 10, 500, cause="headroom"), URGENT], server(), ([], None)),
    ],
    ids=[
        "no outside use",
        "outside use",
        "Headroom",
        "a victim ignores Headroom",
        "more than it asked for",
        "no -L",
        "only desktops can help",
        "the server fails",
        "nothing is taken back meanwhile",
        "nor without the key",
        "suspended for Headroom",
    ],
)
def test_the_server_s_count_bounds_the_wait_too(jobs, facts, expected):
    assert summary(outlook(*jobs, **facts)) == expected


def test_a_victim_needs_its_charge_at_the_server_and_its_request_in_slurm():
    servers = {ABAQUS: replace(server()["servers"][ABAQUS], total=20)}
    greedy = replace(victim(1, "low", 17, 500), requests={ABAQUS: 2})
    assert summary(outlook(greedy, URGENT, servers=servers)) == ([2], 60)


def test_a_server_that_cannot_be_seen_is_named():
    found = outlook(LOW, URGENT, unseen_servers=frozenset({ABAQUS}))
    assert "leaves out the license server's count" in found.caveats[-1]


TREE = {"root": "", "crash": "root", "front": "crash", "nvh": "root", "guest": "root"}


def owned(*jobs, tree=TREE):
    """crash owns 6 tokens and nvh 4. Each job is an account and a job."""
    jobs = [replace(job, account=account) for account, job in jobs]
    owners = {}
    for name, share in (("crash", 6), ("nvh", 4)):
        mine = (job for job in jobs if name in (job.account, TREE[job.account]))
        used = sum(job.asks(ABAQUS) for job in mine if is_charged(job))
        owners[name] = OwnerStatus(name, None, True, share, used, 0, 0)
    return summary(outlook(*jobs, ownership=Ownership({ABAQUS: owners}, tree)))


def test_rank_takes_nothing_from_an_account_within_its_share():
    urgent, own = ("nvh", pending(5, "middle", 5, "owned")), ("nvh", running(2, "low", 4, WEEK))
    assert owned(urgent, own, ("crash", running(3, "low", 6, 90))) == ([3], 90)
    assert owned(("nvh", LOW), ("nvh", URGENT), ("crash", BORROWER)) == ([2, 3], 5000)
    assert owned(("nvh", LOW), ("nvh", URGENT), ("nvh", BORROWER)) == ([2], 60)


def test_an_owner_waits_only_until_it_is_within_its_share():
    waits, own = ("crash", pending(5, "low", 6)), ("front", running(2, "low", 1, 60))
    assert owned(waits, own, ("nvh", running(3, "middle", 9, WEEK))) == ([2], 60)
    assert owned(waits, own, ("guest", running(3, "fixed", 9, WEEK))) == ([2, 3], WEEK)
    unknown_tree = owned(waits, own, ("nvh", running(3, "middle", 9, WEEK)), tree={})
    assert unknown_tree == ([2, 3], WEEK)


def test_a_job_that_cannot_be_preempted_gets_no_time_beyond_its_share():
    assert owned(("nvh", pending(5, "urgent", 5, "owned")), ("nvh", BORROWER)) == ([], None)
    assert owned(("nvh", pending(5, "fixed", 4, "owned")), ("nvh", BORROWER)) == ([3], 5000)


def test_an_owner_s_victim_resumes_before_a_borrower_of_higher_rank():
    borrower = ("guest", victim(1, "middle", 8, 500, cause="owner"))
    owner = ("crash", victim(3, "low", 6, 300))
    assert owned(borrower, owner, ("crash", running(2, "urgent", 5, 60))) == ([2, 3], 360)
