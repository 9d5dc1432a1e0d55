"""The checks on a replay can fail: each is shown a history that breaks it."""

import pytest

from slurm_releasable.replay import fidelity
from slurm_releasable.replay.plan import Plan, PlannedJob
from slurm_releasable.replay.promises import Checker
from slurm_releasable.replay.recording import Recording
from slurm_releasable.replay.runner import trace_seconds_left
from slurm_releasable.replay.site import Node, Partition, Site

TOKENS = {"license/a": 10}
LONG, URGENT, FILLER = 0, 1, 2


class Story:
    """The long job runs from time 0, and the urgent one has been submitted."""

    def __init__(self, filler_rank=None):
        jobs = [
            PlannedJob("long", 0, 1000, 1, "low", 1, TOKENS),
            PlannedJob("urgent", 5, 50, 1, "urgent", 2, TOKENS),
        ]
        if filler_rank:
            partition = "low" if filler_rank == 1 else "urgent"
            jobs[URGENT] = PlannedJob("urgent", 5, 50, 1, "urgent", 2, {"license/a": 1})
            jobs.append(PlannedJob("filler", 6, 9000, 1, partition, filler_rank, {"license/a": 2}))
        partitions = {"low": Partition(("n1",), 1), "urgent": Partition(("n1",), 2)}
        plan = Plan(jobs, Site({"n1": Node(4)}), partitions, TOKENS)
        self.recording = Recording(plan, "releasable")
        self.checker = Checker(self.recording, speed=1)
        for index, job in enumerate(jobs):
            self.recording.add({"kind": "submitted", "job": index, "time": job.submit})
        self.happens(0, LONG, "RUNNING", "begin")

    def happens(self, time, job, state, what=None):
        start = {LONG: 0, URGENT: 10, FILLER: 13}[job]
        times = {"start": start, "end": time, "time": time, "job": job}
        self.recording.add({"kind": "state", "state": state, "nodes": "n1", "why": "", **times})
        if what:
            self.recording.add({"kind": "process", "what": what, **times})
        self.poll(time)

    def poll(self, time, used=0):
        self.recording.add({"kind": "poll", "time": time, "licenses": {"a": [used, 10]}, "load": 1})
        self.checker.check()

    def hand_over(self):
        self.happens(10, LONG, "SUSPENDED", "stop")
        self.happens(12, URGENT, "RUNNING", "begin")
        self.poll(60)
        self.happens(62, URGENT, "COMPLETED", "done")

    def violations(self, finished=False):
        return "; ".join(self.checker.violations(self.recording.as_run(), finished))


@pytest.fixture
def story():
    return Story()


def test_a_good_handover_breaks_nothing(story):
    story.hand_over()
    story.happens(64, LONG, "RUNNING", "continue")
    assert trace_seconds_left(story.recording) == 990
    story.happens(1054, LONG, "COMPLETED", "done")
    assert story.violations(finished=True) == ""
    assert fidelity.measure(story.recording, 50).warning is None


def test_an_over_grant_of_a_tenth_of_a_second(story):
    story.happens(10, URGENT, "RUNNING", "begin")
    story.happens(10.1, LONG, "SUSPENDED", "stop")
    assert story.violations() == "at 10 s, running jobs hold 20 of 10 license/a"


def test_slurms_own_count(story):
    story.poll(3, used=14)
    assert story.violations() == "at 3 s, Slurm counts 14 of 10 a in use"


def test_a_count_that_is_left_over(story):
    story.happens(20, LONG, "COMPLETED", "done")
    story.happens(21, URGENT, "CANCELLED")
    story.poll(22, used=10)
    assert "with no job left" in story.violations(finished=True)


def test_a_stranded_victim_is_found_and_ends_the_replay(story):
    story.hand_over()
    story.poll(70)
    assert story.violations() == ""
    story.poll(80)
    assert story.violations() == "at 62 s, job long stays suspended with its tokens and cores free"
    assert not story.checker.stalled
    story.poll(900)
    assert story.checker.stalled


@pytest.mark.parametrize(
    ("rank", "violation"),
    [(1, "at 62 s, job long waits for borrowers that it could suspend"), (2, "")],
)
def test_a_victim_waits_for_a_filler_only_if_that_outranks_it(rank, violation):
    story = Story(rank)
    story.happens(10, LONG, "SUSPENDED", "stop")
    story.happens(12, URGENT, "RUNNING", "begin")
    story.happens(13, FILLER, "RUNNING", "begin")
    story.poll(60)
    story.happens(62, URGENT, "COMPLETED", "done")
    story.poll(80)
    assert story.violations() == violation


def test_a_borrower_that_is_suspended_for_its_lender_is_a_preemption_and_no_fault():
    story = Story(filler_rank=1)
    story.happens(10, LONG, "SUSPENDED", "stop")
    story.happens(13, FILLER, "RUNNING", "begin")
    drain = {"kind": "event", "what": "drain", "time": 20, "other": LONG, "why": "reclaimed"}
    story.recording.add(drain | {"job": FILLER})
    story.happens(20, FILLER, "SUSPENDED", "stop")
    story.happens(22, LONG, "RUNNING", "continue")
    story.poll(200)
    assert story.violations() == ""
    (preemption,) = story.recording.as_run().preemptions
    assert (preemption.victim, preemption.preemptor) == ("filler", "long")
    assert preemption.cause == "reclaimed"


def test_a_preemptor_that_is_cancelled(story):
    story.recording.add({"kind": "event", "what": "hold", "time": 10, "job": URGENT})
    story.happens(20, URGENT, "CANCELLED")
    assert story.violations() == "at 20 s, job urgent is CANCELLED after a handover"


def test_a_skip_of_the_clock_is_no_stall(story):
    story.happens(20, LONG, "COMPLETED", "done")
    story.recording.add({"kind": "submitted", "job": URGENT, "time": 90_000})
    story.poll(90_010)
    assert not story.checker.stalled


def test_a_hold_that_never_ends(story):
    story.happens(10, URGENT, "CONFIGURING")
    story.poll(300)
    assert story.violations() == ""
    story.poll(320)
    assert story.violations() == "at 10 s, job urgent is held past ReleaseTimeout"


def test_a_resume_that_never_reaches_the_process(story):
    story.hand_over()
    story.happens(64, LONG, "RUNNING")
    story.poll(100)
    assert "RUNNING, but its process is stopped" in story.violations()


def test_a_slow_launch_is_warned_of(story):
    story.happens(10, LONG, "SUSPENDED", "stop")
    story.happens(110, URGENT, "RUNNING", "begin")
    measured = fidelity.measure(story.recording, 50)
    assert measured.errors["launch"].worst == 100
    assert "did not keep up" in measured.warning
