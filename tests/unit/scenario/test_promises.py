"""The checker's rules, on made-up histories. scenarios/checker proves it on real clusters."""

import pytest

from slurm_releasable.cluster.spec import ClusterSpec, File
from slurm_releasable.scenario.history import History
from slurm_releasable.scenario.promises import BrokenPromiseError, Checker
from slurm_releasable.scenario.rules import Rules
from slurm_releasable.scenario.snapshot import Count, Pool, parse_snapshot
from slurm_releasable.slurm.events import Event

START = 1000.0
RUNS, STOPPED = [1, 0], [0, 1]


def job(number, state, tokens=10, record="", priority=1, gres="", name="job", core=None):
    comment = f"   SystemComment=[releasable/1 {record}]\n" if record else ""
    return (
        f"JobId={number} JobName={name}\n   UserId=alice(2001)\n   Priority={priority} Nice=0\n"
        f"   JobState={state} Reason=None Dependency=(null)\n"
        f"     Nodes=n1 CPU_IDs={number if core is None else core} Mem=0 GRES={gres}\n"
        f"   OverSubscribe=OK Licenses=abaqus:{tokens} Network=(null)\n{comment}\n"
    )


def shown(*jobs, used, total=10, gpus=0):
    return (
        f"scontrol: show licenses\nLicenseName=abaqus\n    Total={total} Used={used} Reserved=0\n"
        f"scontrol: show jobs\n{''.join(jobs)}scontrol: show nodes\n"
        f"NodeName=n1 Arch=x86_64\n   Gres=gpu:2(S:0)\n   GresUsed=gpu:(null):{gpus}(IDX:N/A)\n"
        "   RealMemory=1 AllocMem=0\n   State=MIXED\n"
    )


class Run:
    def __init__(self, settings=""):
        rules = Rules()
        rules.learn(ClusterSpec("", {"releasable.conf": File(f"LicenseName=abaqus {settings}")}))
        self.history = History()
        self.checker = Checker(self.history, rules)
        self.time = START

    def stay(self, seconds, text, processes, fault=False):
        """Both change now, and then last that long."""
        change = {"before": self.time, "time": self.time + 0.025, "jobs": processes}
        self.history.add_samples("n1", self.time + 0.025, [change])
        end = self.time + seconds
        while self.time < end:
            self.time = min(end, self.time + 1)
            self.history.add_samples("n1", self.time, [])
            if text:
                self.history.add_snapshot(parse_snapshot(text, self.time))
            self.checker.check(fault)


def breaks(promise, run, *arguments):
    with pytest.raises(BrokenPromiseError) as caught:
        run.stay(*arguments)
    assert caught.value.promise == promise


LENT = shown(job(1, "SUSPENDED", record="RELEASED"), job(2, "RUNNING"), used=10)


def test_a_handover_is_no_over_grant_but_an_overlap_is():
    run = Run()
    run.stay(5, shown(job(1, "RUNNING"), used=10), {1: RUNS})
    run.stay(60, LENT, {1: STOPPED, 2: RUNS})
    breaks("over-granted", run, 0.1, LENT, {1: RUNS, 2: RUNS})


def test_one_sample_is_enough_to_show_an_overlap():
    run = Run()
    run.stay(1, LENT, {1: STOPPED, 2: RUNS})
    run.stay(0, LENT, {1: RUNS, 2: RUNS})
    breaks("over-granted", run, 1, LENT, {1: STOPPED, 2: RUNS})


def test_one_torn_snapshot_proves_nothing():
    run = Run()
    run.stay(1, shown(job(1, "RUNNING"), used=0), {1: RUNS})
    run.stay(20, None, {1: RUNS})
    run.stay(20, shown(job(1, "RUNNING"), used=10), {1: RUNS})
    assert not run.checker.doubts


def test_an_overlap_while_the_controller_is_down_is_found_afterwards():
    run = Run()
    run.stay(1, LENT, {1: STOPPED, 2: RUNS})
    run.stay(0.1, None, {1: RUNS, 2: RUNS}, fault=True)
    run.stay(20, None, {1: STOPPED, 2: RUNS}, fault=True)
    breaks("over-granted", run, 1, LENT, {1: STOPPED, 2: RUNS})


def test_a_pool_may_shrink_under_a_job_but_grant_no_more():
    run = Run()
    run.stay(1, shown(job(1, "RUNNING", 8), used=8), {1: RUNS})
    run.stay(60, shown(job(1, "RUNNING", 8), used=8, total=5), {1: RUNS})
    more = shown(job(1, "RUNNING", 8), job(2, "CONFIGURING", 1), used=9, total=5)
    breaks("over-granted", run, 1, more, {1: RUNS})


@pytest.mark.parametrize(
    ("promise", "seconds", "text", "processes"),
    [
        ("over-granted", 10, shown(job(1, "RUNNING"), used=0), {1: RUNS}),
        ("over-granted", 10, shown(used=3), {}),
        ("stranded", 10, shown(job(1, "SUSPENDED", record="RELEASED"), used=0), {1: STOPPED}),
        ("stranded", 30, shown(job(1, "RUNNING"), used=10), {1: STOPPED}),
        ("stranded", 30, shown(job(1, "SUSPENDED", priority=0), used=10), {1: RUNS}),
        ("stranded", 30, shown(used=0), {1: RUNS}),
        ("stranded", 70, shown(job(1, "CONFIGURING"), used=10), {}),
        (
            "moved",
            10,
            shown(job(1, "SUSPENDED", priority=0, gres="gpu:1(IDX:0)"), used=0),
            {1: STOPPED},
        ),
    ],
)
def test_a_wrong_state_breaks_its_promise_only_once_it_has_lasted(
    promise, seconds, text, processes
):
    run = Run("ReleaseTimeout=60")
    run.stay(seconds, text, processes)
    breaks(promise, run, 2, text, processes)


def test_a_silent_controller_is_not_safe():
    run = Run()
    run.stay(1, shown(used=0), {})
    run.stay(29, None, {})
    breaks("controller", run, 3, None, {})


def test_limits_run_from_the_end_of_a_fault():
    run, stopped = Run(), (shown(job(1, "RUNNING"), used=10), {1: STOPPED})
    run.stay(100, *stopped, fault=True)
    run.stay(29, *stopped)
    breaks("stranded", run, 3, *stopped)


@pytest.mark.parametrize(
    "text",
    [
        shown(job(1, "SUSPENDED", record="RELEASED", priority=0), used=0),
        shown(job(1, "SUSPENDED", record="WAITING cause=server"), used=0),
        shown(job(1, "SUSPENDED", record="RELEASED"), job(2, "RUNNING", 0, core=1), used=0),
        shown(job(1, "SUSPENDED", record="WAITING"), job(2, "COMPLETING", 1), used=1),
    ],
    ids=["operator", "server", "cores", "tokens"],
)
def test_a_job_with_a_reason_to_wait_is_not_stranded(text):
    run = Run("CountProgram=/bin/count")
    run.stay(100, text, {1: STOPPED})
    assert not run.checker.doubts


def test_a_cause_with_no_such_hook_is_no_excuse():
    text = shown(job(1, "SUSPENDED", record="WAITING cause=server"), used=0)
    breaks("stranded", Run(), 12, text, {1: STOPPED})


def test_a_job_s_name_cannot_pass_for_its_state():
    named = job(1, "RUNNING", name="x JobState=FAILED\n   Priority=0", gres="license:cfd(CNT:2)")
    snapshot = parse_snapshot(shown(named, used=10, gpus=1), START)
    assert snapshot.jobs[1].state == "RUNNING"
    assert snapshot.jobs[1].fields["Priority"] == "1"
    assert snapshot.jobs[1].tokens[Pool("gres/license:cfd", "n1")] == 2
    assert snapshot.counts[Pool("gres/gpu", "n1")] == Count(total=2, used=1)


def test_half_an_answer_is_none():
    assert not parse_snapshot("slurm_load_jobs error: timed out\n" + shown(used=0), START)


def test_a_victim_may_be_slow_to_drain_but_not_for_ever():
    run, draining = Run(), shown(job(1, "SUSPENDED", record="DRAINING"), used=0)
    run.stay(35, draining, {1: STOPPED})
    breaks("stranded", run, 10, draining, {1: STOPPED})


def test_a_restarting_slurmd_gets_ten_seconds_more():
    run, waits = Run(), (shown(job(1, "SUSPENDED", record="WAITING"), used=0), {1: STOPPED})
    run.stay(1, *waits)
    run.checker.note_reconfigure()
    run.stay(19, *waits)
    breaks("stranded", run, 3, *waits)


@pytest.mark.parametrize("submit", [900, 990])
def test_a_lost_job_s_processes_are_not_those_of_the_next_job_with_its_id(submit):
    run = Run()
    run.history.events.append(Event(START, "start", 2, fields={"submit": submit}))
    run.stay(1, None, {1: RUNS, 2: RUNS}, fault=True)
    heir = job(2, "PENDING").replace("Nice=0", "Nice=0 SubmitTime=990")
    after = (1, shown(job(1, "RUNNING"), heir, used=10), {1: RUNS})
    if submit == 990:
        breaks("over-granted", run, *after)
    else:
        run.stay(*after)


def test_a_broken_invariant_in_the_controller_s_log_fails_the_run():
    run = Run()
    run.history.log.add("[12:00] error: releasable: cannot write EventLog\n")
    run.stay(1, shown(used=0), {})
    run.history.log.add("[12:01] error: releasable: invariant broken: 17 of 10\n")
    breaks("controller", run, 1, shown(used=0), {})


def test_a_victim_may_wait_for_another_node_only_while_that_is_silent():
    waits = shown(job(1, "SUSPENDED", record="WAITING cause=node nodes=n2"), used=0)
    waits += "NodeName=n2 Arch=x86_64\n   RealMemory=1 AllocMem=0\n   State="
    run = Run()
    run.stay(100, waits + "DOWN+NOT_RESPONDING\n", {1: STOPPED})
    breaks("stranded", run, 12, waits + "IDLE\n", {1: STOPPED})
