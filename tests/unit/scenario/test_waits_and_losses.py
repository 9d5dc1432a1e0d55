"""The rules on borrowers, named causes and lost jobs, on made-up histories."""

import pytest

from slurm_releasable.cluster.spec import ClusterSpec, File
from slurm_releasable.scenario.history import History
from slurm_releasable.scenario.promises import BrokenPromiseError, Checker
from slurm_releasable.scenario.rules import Rules
from slurm_releasable.scenario.slurm_policy import parse_policy
from slurm_releasable.scenario.snapshot import parse_snapshot
from slurm_releasable.slurm.events import Event

START = 1000
RUNS, STOPPED = [1, 0], [0, 1]
PARTITIONS = "".join(
    f"PartitionName={name} Nodes=n1 State=UP QoS=N/A PriorityTier={tier} PreemptMode={mode}\n"
    for name, tier, mode in [
        ("lowest", 0, "GANG,SUSPEND"),
        ("low", 1, "GANG,SUSPEND"),
        ("fixed", 1, "OFF"),
        ("urgent", 2, "OFF"),
    ]
)


def job(number, state, tokens, record="", **fields):
    """Its processes follow from its state, unless `processes` says otherwise."""
    usual = {"RUNNING": RUNS, "SUSPENDED": STOPPED}.get(state)
    processes = fields.pop("processes", usual)
    fields = {
        "Priority": 1,
        "Partition": "low",
        "Account": "lab",
        "QOS": "normal",
        "BatchFlag": 1,
        "StartTime": START + number,
        "TimeLimit": "00:02:00",
    } | fields
    text = (
        f"JobId={number} JobName=j\n   UserId={fields.pop('user', 'alice')}(1)\n"
        f"   JobState={state} Reason=None Dependency=(null)\n   Licenses=abaqus:{tokens} "
        + " ".join(f"{key}={value}" for key, value in fields.items())
        + "\n"
        + f"     Nodes=n1 CPU_IDs={number} Mem=0 GRES=\n" * (state != "PENDING")
        + (f"   SystemComment=[releasable/1 {record}]\n" if record else "")
    )
    is_charged = state in ("RUNNING", "CONFIGURING")
    return number, text, processes, tokens * is_charged


class Run:
    def __init__(self, settings="", policy="", by_qos=False):
        self.rules = Rules()
        self.configure(
            f"LicenseName=abaqus {'Server=None' * ('Server' not in settings)} {settings}"
        )
        self.history = History(policy=parse_policy(PARTITIONS + policy, by_qos, "SUSPEND,GANG"))
        self.checker = Checker(self.history, self.rules, allow_refusals=True)
        self.time, self.node, self.is_asking = START, "MIXED", True

    def configure(self, text):
        self.rules.learn(ClusterSpec("Licenses=abaqus:10", {"releasable.conf": File(text)}))

    def event(self, name, number, cause=None, resource="license/abaqus", **fields):
        self.history.add_events([Event(self.time, name, number, resource, 1, cause, fields=fields)])

    def stay(self, seconds, *jobs):
        text = (
            f"LicenseName=abaqus\n    Total=10 Used={sum(each[3] for each in jobs)}\n"
            + "".join(each[1] for each in jobs)
            + f"NodeName=n1 CPUEfctv=8\n   RealMemory=1 AllocMem=0\n   State={self.node}\n"
        )
        processes = {number: counts for number, _, counts, _ in jobs if counts}
        change = {"before": self.time, "time": self.time + 0.025, "jobs": processes}
        self.history.add_samples("n1", self.time + 0.025, [change])
        for _ in range(seconds):
            self.time += 1
            self.history.add_samples("n1", self.time, [])
            if self.is_asking:
                self.history.add_stand_in_line({"event": "status", "time": self.time})
            self.history.add_snapshot(parse_snapshot(text, self.time))
            self.checker.check()
        return self

    def breaks(self, promise, evidence, *jobs, within=13):
        with pytest.raises(BrokenPromiseError, match=evidence) as caught:
            self.stay(within, *jobs)
        assert caught.value.promise == promise

    def holds(self, *jobs):
        assert not self.stay(100, *jobs).checker.doubts


VICTIM = job(1, "SUSPENDED", 10, "WAITING cause=tokens")
URGENT = job(2, "RUNNING", 1, Partition="urgent")
FILLER = job(3, "RUNNING", 2)


def lent(**options):
    return Run(**options).stay(2, VICTIM, URGENT)


@pytest.mark.parametrize("partition", ["low", "lowest"])
def test_a_victim_waits_for_its_preemptor_but_not_for_a_borrower(partition):
    filler = job(3, "RUNNING", 2, Partition=partition)
    run = lent().stay(100, VICTIM, URGENT, filler).stay(10, VICTIM, filler)
    run.breaks("stranded", "job 3 .* which it could suspend", VICTIM, filler, within=2)


def test_no_protection_holds_against_a_lender():
    lent(settings="MinRunTime=1-0 MaxSuspends=0").breaks(
        "stranded", "could suspend", VICTIM, FILLER
    )


def test_two_victims_that_both_fit_do_not_excuse_each_other():
    victims = [job(number, "SUSPENDED", 5, "WAITING cause=tokens") for number in (1, 2)]
    Run().stay(2, *victims).breaks("stranded", "could suspend", *victims, job(3, "RUNNING", 6))


SPARED = "RUNNING spared=1970-01-01T01:00:00Z"


@pytest.mark.parametrize(
    "other",
    [
        job(3, "RUNNING", 2, Partition="urgent"),
        job(3, "RUNNING", 2, StartTime=START - 50),
        job(3, "RUNNING", 2, processes=None),
        job(3, "RUNNING", 2, SPARED, SuspendTime=START),
        job(3, "RUNNING", 2, Reservation="course"),
    ],
    ids=["outranks it", "older equal", "launching", "spared", "in a reservation"],
)
def test_a_victim_may_wait_for_a_job_that_it_cannot_take_from(other):
    lent().holds(VICTIM, other)


def test_a_job_that_was_never_suspended_is_not_spared():
    lent().breaks("stranded", "could suspend", VICTIM, job(3, "RUNNING", 2, SPARED))


def test_a_job_that_ran_before_the_suspension_is_no_borrower():
    Run().holds(VICTIM, FILLER)


def test_a_job_is_no_borrower_of_a_later_suspension():
    again = job(1, "SUSPENDED", 10, "WAITING cause=tokens", SuspendTime=START + 3)
    lent().stay(1, VICTIM, FILLER).holds(again, FILLER)


def test_a_job_that_started_under_an_operators_suspend_is_no_borrower():
    held = job(1, "SUSPENDED", 10, "RELEASED cause=operator", Priority=0)
    Run().stay(2, held).stay(2, held, FILLER).holds(VICTIM, FILLER)


def test_a_quiesced_plugin_takes_nothing_back():
    run = lent()
    run.event("load", None, mode="Quiesce")
    run.holds(VICTIM, FILLER)
    run.event("load", None, mode="Enforce")
    run.breaks("stranded", "could suspend", VICTIM, FILLER)


@pytest.mark.parametrize("fields", [{"Partition": "fixed"}, {"BatchFlag": 0}, {"HetJobId": 3}])
def test_a_job_that_cannot_be_suspended_must_leave_the_victim_room(fields):
    lent().breaks("stranded", "left it no room", VICTIM, job(3, "RUNNING", 2, **fields))
    small = job(1, "SUSPENDED", 8, "WAITING cause=tokens")
    Run().stay(2, small, URGENT).holds(small, URGENT, job(3, "RUNNING", 2, **fields))


def test_an_equal_that_was_suspended_first_keeps_its_turn_if_the_victim_can_fit_beside_it():
    first = job(3, "SUSPENDED", 2, "WAITING cause=tokens")
    small = job(1, "SUSPENDED", 8, "WAITING cause=tokens")
    Run().stay(2, small, first, URGENT).holds(small, URGENT, FILLER)
    Run().stay(2, VICTIM, first, URGENT).breaks("stranded", "left it no room", VICTIM, FILLER)


def test_ranks_and_modes_come_from_the_qos():
    qos = "---\nnormal||cluster|||\nhigh|normal|cluster|||\n"
    lent(policy=qos, by_qos=True).holds(VICTIM, job(3, "RUNNING", 2, QOS="high"))
    lent(policy=qos, by_qos=True).breaks("stranded", "could suspend", VICTIM, FILLER)


LIMITED = job(1, "SUSPENDED", 5, "WAITING cause=limit")
BY_ACCOUNT = "---\n---\nroot||||\nall|||root|cpu=9,license/abaqus=6\nlab|||all|\n"
BY_USER = "---\nnormal||cluster|||license/abaqus=6\n---\n"


@pytest.mark.parametrize("limit", [BY_ACCOUNT, BY_USER])
def test_a_victim_may_wait_for_a_limit_that_it_would_pass(limit):
    run = Run(policy=limit)
    run.holds(LIMITED, job(2, "RUNNING", 2, Partition="urgent"))
    run.breaks("stranded", "would exceed no limit", LIMITED, URGENT)


def test_another_user_does_not_count_against_a_users_limit():
    other = job(2, "RUNNING", 2, Partition="urgent", user="bob")
    Run(policy=BY_USER).breaks("stranded", "would exceed no limit", LIMITED, other)


def test_a_colleague_on_the_victims_room_under_a_limit_is_a_borrower():
    run = Run(policy=BY_ACCOUNT).stay(2, LIMITED)
    run.breaks("stranded", "could suspend", LIMITED, job(3, "RUNNING", 2, user="bob"))


def test_a_job_may_be_held_for_a_boot_only_while_its_node_boots():
    run, held = Run("ReleaseTimeout=5"), job(2, "CONFIGURING", 1, "HOLDING cause=boot")
    run.node = "MIXED+NOT_RESPONDING+POWERING_UP"
    run.holds(held)
    run.node = "MIXED"
    run.stay(40, held).breaks("stranded", "its nodes are up", held)


BACKOFF = "RELEASED cause=backoff flags=unlaunched retry=1970-01-01T00:17:40Z"
PARKED = job(2, "SUSPENDED", 10, BACKOFF, Partition="urgent", processes=None)


def test_an_unlaunched_preemptor_tries_again_after_its_backoff():
    run = Run().stay(70, PARKED, FILLER)
    run.breaks("stranded", "past its backoff", PARKED, FILLER)
    Run("MinRunTime=1-0").holds(PARKED, FILLER)


def test_an_unlaunched_preemptor_takes_free_tokens_at_once():
    Run().breaks("stranded", "are free", PARKED)


def test_a_job_with_processes_is_in_no_backoff():
    launched = job(2, "SUSPENDED", 10, BACKOFF, Partition="urgent")
    Run().breaks("stranded", "has processes", launched, FILLER)


def test_a_typo_leaves_the_last_good_settings_in_force():
    run = Run("ReleaseTimeout=7")
    run.configure("LicenseName=abaqus ReleaseTimeuot=7")
    assert run.rules.settings("license/abaqus") == {"server": "None", "releasetimeout": "7"}


def after_a_handover(log="", output=""):
    """Job 1 has run for 20 s, and been stopped for 100 s."""
    run = Run().stay(20, job(1, "RUNNING", 10))
    run.event("hold", 2, victims=[1])
    run.event("drain", 1, "preempted")
    run.stay(100, VICTIM, URGENT)
    run.history.log.add(log)
    run.history.outputs[1] = output
    return run


KILLED = "job_signal: 9 of running JobId={} successful 0x8004\n"
RESERVATION_ENDED = "Reservation ended for JobId=7_1(1)\n"
EXPIRED = "srun: error: Task launch for StepId=1.0 failed on node n1: Job credential expired\n"
TIMED_OUT = job(1, "TIMEOUT", 10, EndTime=START + 121, Reservation="course")
LOSSES = {
    "victim.*timed out after running for 20 s": (TIMED_OUT, RESERVATION_ENDED, ""),
    "victim.*cancelled": (job(1, "CANCELLED", 10), KILLED.format(1), ""),
    "preemptor.*cancelled": (job(2, "CANCELLED", 1), KILLED.format(2), ""),
    "victim.*credential expired": (job(1, "FAILED", 10), "", EXPIRED),
    "victim.*killed as preempted": (job(1, "PREEMPTED", 10), "", ""),
}


@pytest.mark.parametrize("evidence", LOSSES)
def test_a_bad_end_after_a_handover_is_a_loss_unless_there_was_a_fault(evidence):
    ended, log, output = LOSSES[evidence]
    after_a_handover(log, output).breaks("lost", evidence, ended)
    faulted = after_a_handover(log, output)
    faulted.checker.note_fault()
    faulted.holds(ended)


@pytest.mark.parametrize(
    ("ended", "log"),
    [
        (job(2, "CANCELLED", 1), "REQUEST_KILL_JOB JobId=2 uid 0\n" + KILLED.format(2)),
        (job(2, "CANCELLED", 1, ArrayJobId=9), "REQUEST_KILL_JOB JobId=9_1\n" + KILLED.format(2)),
        (job(2, "CANCELLED", 1), "_job_complete: JobId=2 cancelled by interactive user\n"),
        (job(3, "CANCELLED", 1), KILLED.format(3)),
        (job(1, "FAILED", 10), ""),
        (job(1, "TIMEOUT", 10, EndTime=START + 221), "Time limit exhausted for JobId=1\n"),
        (TIMED_OUT, "Updated reservation=course users=alice\n" + RESERVATION_ENDED),
        (TIMED_OUT, "setting time_limit to 1 for JobId=1\nTime limit exhausted for JobId=1\n"),
    ],
    ids=str.split("scancel array ctrl-c bystander exit-1 used-up reservation-cut limit-cut"),
)
def test_an_end_with_another_cause_is_no_loss(ended, log):
    after_a_handover(log).holds(ended)


@pytest.mark.parametrize(
    ("settings", "kept", "is_lost"),
    [
        ("CountProgram=/bin/count", 10, True),
        ("CountProgram=/bin/count", 9, False),
        ("CountProgram=/bin/count OnReleaseFailure=Proceed", 10, False),
        ("Server=27000@ctl", 10, True),
        ("", 10, False),
    ],
)
def test_a_launch_onto_tokens_that_a_stopped_victim_still_has(settings, kept, is_lost):
    run = Run(settings)
    checkout = {"event": "checkout", "handle": 1, "job": 1, "feature": "abaqus", "count": kept}
    run.history.add_stand_in_line(checkout)
    run.event("hold", 2, victims=[1])
    if is_lost:
        run.breaks("lost", "still had 10 abaqus", VICTIM, URGENT)
    else:
        run.holds(VICTIM, URGENT)
