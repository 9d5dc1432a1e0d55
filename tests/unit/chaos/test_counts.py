import json

from slurm_releasable.chaos.counts import count_events


def counts(*lines):
    """Each line is `EVENT JOB RESOURCE [VICTIM...]`."""
    log = ""
    for event, job, resource, *victims in map(str.split, lines):
        fields = {"event": event, "job": int(job), "resource": f"license/{resource}", "count": 1}
        fields |= {"victims": list(map(int, victims))} if event == "hold" else {}
        log += json.dumps({"v": 1, "time": 1.0, "cause": None, "other": None} | fields) + "\n"
    return {name: count for name, count in count_events(log).items() if count}


def test_a_handover_counts_once_whatever_its_victims_and_resources():
    found = counts("hold 3 a 1 2", "hold 3 b 1 2", "launch 3 a", "launch 3 b", "end 3 a")
    assert found == {"handovers": 1}


def test_a_hold_with_no_victim_is_no_handover():
    assert counts("hold 3 a", "launch 3 a") == {}


def test_a_handover_that_does_not_launch_is_none():
    assert counts("hold 3 a 1", "end 3 a", "hold 3 a", "launch 3 a") == {}
    assert counts("hold 3 a 1", "rollback 3 a", "rollback 3 b", "end 3 a") == {"rollbacks": 1}


def test_a_requeued_job_can_take_tokens_again():
    assert counts(*["hold 3 a 1", "launch 3 a", "end 3 a"] * 2) == {"handovers": 2}


def test_a_victim_of_two_resources_resumes_once():
    lines = [f"{event} 1 {each}" for event in ("start", "release", "resume") for each in "ab"]
    assert counts(*lines) == {"releases": 1, "resumes": 1}
