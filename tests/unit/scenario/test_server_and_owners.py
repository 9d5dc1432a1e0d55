"""The rules on the license server and on owners, on made-up histories."""

import pytest

from slurm_releasable.scenario.promises import BrokenPromiseError
from tests.unit.scenario.test_waits_and_losses import FILLER, START, URGENT, VICTIM, Run, job

SERVER = "Server=27000@ctl PollInterval=1"
WAITS = job(1, "SUSPENDED", 6, "WAITING cause=server")


def check_out(run, handle, count, number=0):
    line = {"event": "checkout", "handle": handle, "job": number, "feature": "abaqus"}
    run.history.add_stand_in_line(line | {"count": count} | ({} if number else {"desktop": "pc"}))
    return run


def check_in(run, handle):
    run.history.add_stand_in_line({"event": "checkin", "handle": handle})
    return run


def test_a_victim_may_wait_for_outside_use_only_if_the_server_has_it():
    check_out(Run(SERVER), 1, 5).holds(WAITS)
    check_out(Run(SERVER), 1, 4).breaks("stranded", "are free", WAITS)
    check_out(Run(), 1, 5).breaks("stranded", "are free", WAITS)


def test_the_plugin_has_its_poll_interval_to_see_a_desktop_leave():
    run = check_out(Run("Server=27000@ctl PollInterval=20"), 1, 5).stay(2, WAITS)
    check_in(run, 1).stay(45, WAITS).breaks("stranded", "are free", WAITS)


def test_slow_queries_are_an_excuse_but_not_for_ever():
    run = check_out(Run(SERVER), 1, 5).stay(5, WAITS)
    run.is_asking = False
    check_in(run, 1).stay(40, WAITS).breaks("stranded", "are free", WAITS)


def test_the_last_answer_stands_while_the_server_fails():
    run = check_out(Run(SERVER), 1, 5).stay(2, WAITS)
    run.history.server.conditions = {"state": "down"}
    check_in(run, 1).holds(WAITS)
    run = Run(SERVER).stay(1)
    run.history.server.conditions = {"state": "down"}
    run.breaks("stranded", "are free", WAITS)


def test_a_victim_never_waits_for_its_own_checkouts_but_may_for_an_ended_jobs():
    check_out(Run(SERVER), 1, 6, number=1).breaks("stranded", "are free", WAITS)
    check_out(Run(SERVER), 1, 6, number=9).holds(WAITS)


def test_a_job_is_charged_for_its_checkouts_without_a_request():
    older = job(2, "RUNNING", 0, StartTime=START - 50)
    check_out(Run(SERVER), 1, 5, number=2).holds(WAITS, older)

    victim = job(1, "SUSPENDED", 0, "WAITING cause=server", SuspendTime=START)
    run = check_out(Run(SERVER), 1, 10, number=1).stay(1, job(1, "RUNNING", 0))
    check_in(run, 1).holds(victim, URGENT)
    run.breaks("stranded", "are free", victim)


@pytest.mark.parametrize(("partition", "may_wait"), [("lowest", True), ("low", False)])
def test_only_the_jobs_of_headroom_from_wait_for_headroom(partition, may_wait):
    run = check_out(Run(f"{SERVER} Headroom=2 HeadroomFrom=lowest"), 1, 3)
    waits = job(1, "SUSPENDED", 6, "WAITING cause=headroom", Partition=partition)
    if may_wait:
        run.holds(waits)
        check_in(run, 1).history.server.conditions = {"queued": {"abaqus": 3}}
        run.holds(waits)
        run.history.server.conditions = {}
    run.breaks("stranded", "are free", waits, within=17)


def test_a_victim_may_drain_for_as_long_as_the_server_shows_its_checkouts():
    draining = job(1, "SUSPENDED", 6, "DRAINING cause=server")
    run = check_out(Run(SERVER), 1, 6, number=1).stay(200, draining)
    check_in(run, 1).stay(35, draining).breaks("stranded", "are free", draining)


ACCOUNTS = "---\n---\nroot||||\ncrash|||root|\nnvh|||root|\nlab|||root|\nsafety|||crash|\n"
PENDING = {
    "EligibleTime": START,
    "NumNodes": 1,
    "NumCPUs": 1,
    "Features": "(null)",
    "ExcNodeList": "(null)",
    "OverSubscribe": "OK",
    "processes": None,
}
BORROWER = job(1, "RUNNING", 10, Account="nvh")


def owned(settings="Server=None", accounts=ACCOUNTS):
    run = Run(f"{settings} Owners=crash:6,nvh:40%", accounts)
    run.event("load", None, mode="Enforce")
    return run


def pending(tokens, account="crash", **fields):
    return job(5, "PENDING", tokens, Account=account, **PENDING | fields)


@pytest.mark.parametrize(
    "owner",
    [
        pending(6),
        pending(6, "safety", Partition="lowest"),
        job(5, "SUSPENDED", 6, "WAITING cause=tokens", Account="crash"),
    ],
    ids=["pending", "sub-account of a lower rank", "suspended"],
)
def test_an_owner_never_waits_for_a_borrower(owner):
    owned().breaks("stranded", "within its share.*job 1", BORROWER, owner, within=18)


@pytest.mark.parametrize(
    "jobs",
    [
        [BORROWER, pending(7)],
        [BORROWER, pending(1, "lab")],
        [BORROWER, pending(6, NumCPUs=8)],
        [BORROWER, pending(6, Priority=0)],
        [BORROWER, pending(6), job(4, "PENDING", 0, **PENDING | {"NumCPUs": 8})],
        [job(1, "RUNNING", 10, Account="nvh", Partition="fixed"), pending(6)],
        [job(1, "RUNNING", 10, Account="safety"), pending(1)],
    ],
    ids=str.split("over no-share no-cores held queue-for-cores not-preemptible colleague"),
)
def test_a_job_may_wait_where_ownership_does_not_help(jobs):
    owned().holds(*jobs)


def test_outside_use_shrinks_a_share():
    half = job(1, "RUNNING", 5, Account="nvh")
    check_out(owned(SERVER), 1, 5).holds(half, pending(4))
    check_out(owned(SERVER), 1, 5).breaks("stranded", "its share", half, pending(3), within=18)


def test_a_deleted_account_owns_nothing():
    owned(accounts=ACCOUNTS.replace("crash|||root|\n", "")).holds(BORROWER, pending(6))


def test_new_shares_count_from_a_load_that_accepts_them():
    run = owned().stay(2)
    run.configure("LicenseName=abaqus Server=None Owners=crash:7")
    run.holds(BORROWER, pending(7))
    run.event("warning", None, message="releasable.conf:1: no; the last good file stays in force")
    run.event("load", None, mode="Enforce")
    run.holds(BORROWER, pending(7))
    run.event("load", None, mode="Enforce")
    run.breaks("stranded", "its share", BORROWER, pending(7), within=18)


def test_a_job_within_its_share_is_no_borrower_of_another_accounts_victim():
    within = job(3, "RUNNING", 2, Account="crash")
    owned().stay(2, VICTIM, URGENT).holds(VICTIM, within)
    owned().stay(2, VICTIM, URGENT).breaks("stranded", "could suspend", VICTIM, FILLER)


def test_two_jobs_do_not_suspend_each_other_in_turn():
    def take_turns(run, *victims):
        for victim in victims:
            run.event("drain", victim, "owner", other=3 - victim)
        return run.stay(1)

    run = take_turns(owned(), 1, 2)
    run.event("share", None)
    take_turns(run, 1, 2)
    with pytest.raises(BrokenPromiseError, match="jobs 1 and 2 suspend each other"):
        take_turns(run, 1)
