"""The checker's rules for LendMemory, on made-up histories."""

import pytest

from slurm_releasable.cluster.spec import ClusterSpec, File
from slurm_releasable.scenario.history import History
from slurm_releasable.scenario.promises import BrokenPromiseError, Checker
from slurm_releasable.scenario.rules import Rules
from slurm_releasable.scenario.snapshot import parse_snapshot

OUT = "RELEASED cause=preempted flags=swap swapped=790"
WAITS = "WAITING cause=memory flags=swap swapped=790"


def job(number, state, memory, record=""):
    comment = f"   SystemComment=[releasable/1 {record}]\n" if record else ""
    return (
        f"JobId={number} JobName=job\n   UserId=alice(2001)\n   Priority=1\n"
        f"   JobState={state} Reason=None Dependency=(null)\n"
        f"     Nodes=n1 CPU_IDs={number} Mem={memory} GRES=\n   Licenses=abaqus:2\n{comment}\n"
    )


class Run:
    def __init__(self):
        line = File("LicenseName=abaqus Server=None LendMemory=yes ReleaseTimeout=20")
        rules = Rules()
        rules.learn(ClusterSpec("SelectTypeParameters=CR_Core_Memory", {"releasable.conf": line}))
        self.history = History()
        self.checker = Checker(self.history, rules)
        self.time = 1000.0

    def stay(self, seconds, jobs, running, resident, counted=1000, job_kills=0, kills=7):
        text = (
            f"LicenseName=abaqus\n    Total=10 Used=2\n{''.join(jobs)}"
            f"NodeName=n1\n   RealMemory=1000 AllocMem={counted}\n   State=MIXED\n"
        )
        processes = {n: [1, 0] if n in running else [0, 1] for n in resident}
        change = {"before": self.time, "time": self.time, "jobs": processes}
        self.history.add_samples("n1", self.time, [change])
        for _ in range(seconds):
            self.time += 1
            counts = {number: (size << 20, job_kills) for number, size in resident.items()}
            self.history.add_samples("n1", self.time, [])
            self.history.add_memory("n1", {"began": self.time, "jobs": counts, "oom_kills": kills})
            self.history.add_snapshot(parse_snapshot(text, self.time))
            self.checker.check()


LENT = [job(1, "SUSPENDED", 800, OUT), job(2, "RUNNING", 900)]


def test_a_running_job_counts_in_full_and_a_frozen_one_by_what_is_resident():
    run = Run()
    run.stay(60, LENT, [2], {1: 100, 2: 5})
    with pytest.raises(BrokenPromiseError, match=r"over-granted.*still has 150.*runs with 900"):
        run.stay(1, LENT, [2], {1: 150, 2: 5})


@pytest.mark.parametrize("kill", [{"job_kills": 1}, {"kills": 8}])
def test_an_oom_kill_is_a_loss_but_not_one_from_before_the_cluster(kill):
    run = Run()
    run.stay(5, LENT, [2], {1: 3, 2: 5})
    with pytest.raises(BrokenPromiseError, match=r"no job is lost.*lack of memory"):
        run.stay(1, LENT, [2], {1: 3, 2: 5}, **kill)


def test_a_victim_may_wait_for_memory_only_while_it_would_not_fit():
    run, victim = Run(), job(1, "SUSPENDED", 800, WAITS)
    run.stay(60, [victim, job(2, "RUNNING", 201)], [2], {1: 3, 2: 5})
    with pytest.raises(BrokenPromiseError, match=r"stranded.*would fit in memory"):
        run.stay(60, [victim, job(2, "RUNNING", 200)], [2], {1: 3, 2: 5})


def test_a_hold_may_pass_its_timeout_only_while_memory_leaves():
    run = Run()
    jobs = [job(1, "SUSPENDED", 800, "RELEASED flags=swap")]
    jobs += [job(2, "CONFIGURING", 900, "HOLDING cause=memory from=1")]
    for left in range(700, 200, -100):
        run.stay(20, jobs, [], {1: left})
    with pytest.raises(BrokenPromiseError, match="held, past ReleaseTimeout"):
        run.stay(20, jobs, [], {1: 300})


def test_slurm_may_not_show_more_memory_in_use_than_the_node_has():
    with pytest.raises(BrokenPromiseError, match="1700 of 1000 mem"):
        Run().stay(1, LENT, [2], {1: 3, 2: 5}, counted=1700)
