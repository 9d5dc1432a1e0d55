import time
import zlib

import pytest

from slurm_releasable.errors import InputError
from slurm_releasable.site import forget, live
from slurm_releasable.site.explain import explain
from slurm_releasable.site.live import Job, NodeState
from slurm_releasable.site.silent_nodes import SilentNode, find_silence
from slurm_releasable.slurm.record import parse_record

ABAQUS = "license/abaqus"


def job(number, state, record, reason="None"):
    parsed = parse_record(f"[releasable/1 {record} tokens={ABAQUS}=4]")
    return Job(number, str(number), state, "alice", "low", reason, {ABAQUS: 4}, "name", parsed)


def save(folder, body):
    data = f"releasable_state 1\n{body}".encode()
    (folder / "releasable_state").write_bytes(data + b"end %08x\n" % zlib.crc32(data))


ENDED = job(1, "NODE_FAIL", "ENDED process=KILL_SENT nodes=n2,n3")
PENDING = job(2, "PENDING", "PENDING cause=node nodes=n2,n4")


def test_records_name_the_nodes_and_a_waiting_job_s_tokens_are_not_withheld():
    silence = find_silence(None, [ENDED, PENDING])
    assert silence.nodes() == [
        SilentNode("n2", None, [1], {ABAQUS: 4}),
        SilentNode("n3", None, [1], {ABAQUS: 4}),
        SilentNode("n4", None, [], {}),
    ]
    assert silence.withheld(ABAQUS, 10) == 4


def test_the_record_of_a_job_that_slurm_no_longer_tries_is_out_of_date():
    held = job(2, "PENDING", "PENDING cause=node nodes=n2", reason="JobHeldUser")
    cancelled = job(3, "CANCELLED", "PENDING cause=node nodes=n2")
    assert find_silence(None, [held, cancelled]).nodes() == []


def test_the_state_file_adds_purged_jobs_and_counts_none_twice(tmp_path):
    tokens, ahead = f"tokens {ABAQUS} 4", int(time.time()) + 30
    save(
        tmp_path,
        f"job 1 0 5\n{tokens}\nnode n2 70\njob 8 0 5\n{tokens}\nnode n2 60\n"
        f"job 9 0 5\n{tokens}\nnode n7 {ahead}\n",
    )
    silence = find_silence(tmp_path, [ENDED])
    assert silence.nodes() == [SilentNode("n2", 60, [1, 8], {ABAQUS: 8})]


def test_after_an_unusable_file_every_free_token_is_withheld(tmp_path):
    save(tmp_path, "job 0 0 5\nnode n2 5\n")
    assert find_silence(tmp_path, []).withheld(ABAQUS, 7) == 7


def test_a_damaged_file_leaves_the_records(tmp_path):
    (tmp_path / "releasable_state").write_text("releasable_state 1\n")
    silence = find_silence(tmp_path, [ENDED])
    assert "cut short" in silence.problem
    assert silence.withheld(ABAQUS, 10) == 4


@pytest.mark.parametrize(
    ("waiting", "words"),
    [
        (ENDED, "may still run on n[2-3]"),
        (PENDING, "`releasable forget n[2,4]`"),
        (job(1, "SUSPENDED", "WAITING cause=node nodes=n2"), "`releasable forget n2`"),
        (job(1, "SUSPENDED", "WAITING cause=node"), "one of its nodes"),
        (job(1, "CONFIGURING", "HOLDING cause=node nodes=n2"), "`releasable forget n2`"),
        (job(1, "PENDING", "PENDING cause=invariant"), "invariant broken"),
    ],
)
def test_a_job_s_status_explains_the_wait(waiting, words):
    assert words in explain(waiting, [ABAQUS])


@pytest.mark.parametrize("state", ["idle", "mixed", "allocated+drain", "idle+power_down"])
def test_a_node_that_responds_and_can_have_jobs_is_not_forgotten(state):
    nodes = [NodeState("n1", "down", {}, {}), NodeState("n2", state, {}, {})]
    with pytest.raises(InputError, match=r"^n2 responds"):
        forget.checked_nodes(["n1", "n2"], nodes)


def test_forgetting_again_changes_the_reason_and_keeps_its_text_once():
    first = forget.new_reason("PSU: dead", 0)
    assert first == "releasable forget 1970-01-01T00:00:00Z: PSU: dead"
    assert forget.new_reason(first, 1) == "releasable forget 1970-01-01T00:00:01Z: PSU: dead"


@pytest.mark.parametrize(
    ("state", "goes_down"),
    [("mixed+not_responding", True), ("down+not_responding", False), ("idle+drain", False)],
)
def test_forget_reports_a_plugin_that_does_not_act(monkeypatch, state, goes_down):
    commands = []
    config = {"selecttype": "select/cons_tres_releasable"}
    monkeypatch.setattr(live, "running_config", lambda: config)
    monkeypatch.setattr(live, "nodes", lambda: [NodeState("n2", state, {}, {})])
    monkeypatch.setattr(live, "jobs", lambda with_ended: [ENDED])
    monkeypatch.setattr(live, "ask", lambda *words: commands.append(words))
    result = forget.forget(["n2"], timeout=0)
    assert ["State=DOWN" in words for words in commands] == [goes_down]
    assert (result.remaining, result.freed) == (["n2"], [])
