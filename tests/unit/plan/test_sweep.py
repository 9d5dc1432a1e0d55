"""Which sizes `releasable plan` tries, and what it makes of them."""

import json
import os
import signal
import subprocess
import sys

import pytest

from slurm_releasable.errors import InputError, SetupError
from slurm_releasable.plan import program

BUSY = [
    *[(0, 3600, 1, {"tokens": 7})] * 3,
    (600, 60, 1, {"tokens": 5, "p": "urgent"}),
]


def sizes(document):
    return {name: pools and pools["license/a"] for name, pools in document["smallest_pool"].items()}


def noted(document, text):
    return any(text in note for note in document["notes"])


def test_the_smallest_pool_and_the_saving(plan):
    document = plan(BUSY, "--max-urgent-wait=1m", "--max-delay=5m", "--price=A=1000")
    assert sizes(document) == {"stock": 26, "requeue": 26, "releasable": 21}
    assert document["saving"] == {"requeue": 0, "releasable": 5000}
    assert [run["policy"] for run in document["runs"] if run["use"]] == list(sizes(document))


def test_a_larger_pool_can_be_worse(plan):
    # 12 tokens leave 5 beside one long job. 14 let a second long job take them all.
    document = plan(BUSY, "--max-urgent-wait=1m", "--compare=stock")
    assert sizes(document) == {"stock": 12}
    assert noted(document, "some larger pools miss the targets again")


def test_a_price_alone_aims_at_what_stock_slurm_reaches_now(plan):
    document = plan(BUSY, "--price=a=10", conf="Licenses=a:26")
    assert document["targets"] == {"max_urgent_wait": 60, "max_delay": 60}
    assert sizes(document)["stock"] == 26


def test_a_target_that_no_size_meets_gives_the_best(plan):
    document = plan(BUSY, "--max-delay=1m", "--pool=A=7,14", "--compare=stock")
    assert document["smallest_pool"] == {"stock": None}
    assert document["closest_pool"] == {"stock": {"license/a": 14}}


def test_a_job_that_fits_nowhere_is_named_and_blocks_nobody(plan):
    jobs = [(0, 60, 99), (1, 60, 1, {"tokens": 500}), (2, 60, 1, {"tokens": 8}), (3, 60, 1)]
    document = plan(jobs, "--pool=a=4,8", "--max-delay=0", "--fifo")
    assert noted(document, "1 (no nodes can hold them): 1")
    assert noted(document, "1 (more tokens than any size tried): 2")
    # Leaving job 3 out does not make 4 tokens enough.
    assert document["runs"][0]["left_out"] == {"count": 3, "jobs": ["2", "3", "1"]}
    assert set(sizes(document).values()) == {8}


def test_the_run_that_is_shown_has_every_job(plan):
    document = plan(BUSY, "--pool=a=5,7", "--compare=stock", conf="Licenses=a:5")
    assert [run["pools"] for run in document["runs"] if run["use"]] == [{"license/a": 7}]


def test_two_licenses_are_sized_each_by_itself(plan):
    jobs = [(0, 600, 1, {"tokens": 3})] * 2 + [(0, 600, 1, {"tres": "license/b=4"})] * 3
    document = plan(jobs, "--max-delay=10m", "--compare=stock", conf="Licenses=a:9,b:20")
    assert document["smallest_pool"] == {"stock": {"license/a": 3, "license/b": 8}}


def test_the_stock_run_is_set_beside_the_traces_own_starts(plan):
    jobs = [(0, 600, 1, {"tokens": 10}), (100, 60, 1, {"tokens": 10, "start": 640})]
    check = plan(jobs, "--pool=a=50")["trace_check"]
    assert (check["pools"], check["start_error_p95"]) == ({"license/a": 10}, 40)
    assert (check["trace_wait_mean"], check["model_wait_mean"]) == (270, 250)
    assert plan(BUSY)["trace_check"] is None


def test_use_over_time_adds_up_to_the_work(plan):
    jobs = [(n * 5000, 7000, 1, {"tokens": 2, "account": f"d{n % 12}"}) for n in range(60)]
    (run,) = plan(jobs, "--pool=a=2", "--compare=stock")["runs"]
    lines = run["use"]["tokens"]["license/a"]
    assert len(lines) == 9 and "(other)" in lines
    assert sum(map(sum, lines.values())) * run["use"]["step"] == pytest.approx(840_000, rel=0.01)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--price=cfx=1"], "--price names license/cfx, but the jobs use license/a"),
        (["--pool=a=1"], "no job fits"),
        ([f"--pool=a={','.join(map(str, range(1, 1002)))}"], "the limit is 1,000"),
    ],
)
def test_what_cannot_be_planned_is_refused(plan, options, message):
    with pytest.raises(InputError, match=message):
        plan(BUSY, *options)


def test_ctrl_c_reports_the_simulations_that_are_done(tmp_path):
    rows = (f"{n} {n} -1 {n % 900} {n % 8 + 1}" + " -1" * 13 + "\n" for n in range(1, 20_000))
    (tmp_path / "t.swf").write_text("".join(rows))
    # Every line of progress is to be printed, where a log gets one in 15 s.
    script = (
        "from slurm_releasable.cli import _status, main; _status._SECONDS_BETWEEN_LINES = 0; main()"
    )
    pool = f"--pool=abaqus={','.join(map(str, range(100, 1100)))}"
    with subprocess.Popen(
        [sys.executable, "-c", script, "plan", str(tmp_path / "t.swf"), pool, "--json"],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "TMPDIR": str(tmp_path)},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        next(line for line in process.stderr if "of 3000 simulations done" in line)
        process.send_signal(signal.SIGINT)
        document = json.loads(process.communicate(timeout=60)[0])
    assert (process.returncode, document["interrupted"]) == (130, True)
    assert 0 < len(document["runs"]) < 3000
    assert [path.name for path in tmp_path.iterdir()] == ["t.swf"]


def test_a_compiler_that_fails_is_quoted(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setenv("CC", "sh -c 'echo no stdio.h >&2; exit 1'")
    with pytest.raises(SetupError, match=r"cannot build the planner:\nno stdio\.h"):
        program.ensure_program(print)
    assert not list((tmp_path / "slurm-releasable").iterdir())
