"""scripts/soak, with shell scripts in place of the programs that it runs."""

import re
import subprocess

import pytest
from click.testing import CliRunner

import soak

IN_VM = "--backend=vm --proctrack=cgroup_releasable"


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs soak with one script for all its programs. Gives the result and the script's calls."""
    program, calls = tmp_path / "program", tmp_path / "calls"
    monkeypatch.setattr(soak, "build_simulator", lambda _: program)
    monkeypatch.setattr(soak, "_RELEASABLE", (str(program),))
    monkeypatch.setattr(soak, "_FUZZ", (str(program), "fuzz"))
    monkeypatch.setattr(soak, "_BENCHMARK", (str(program), "benchmark"))

    def run(arguments, script=""):
        program.write_text(f'#!/bin/sh\necho "$*" >> {calls}\n{script}\n')
        program.chmod(0o755)
        calls.write_text("")
        result = CliRunner().invoke(soak.main, arguments, catch_exceptions=False)
        return result, calls.read_text().splitlines()

    return run


def repeats(result):
    return re.findall(r"^To repeat the failure: (.*)", result.output, re.M)


def test_the_simulator_gets_each_seed_once(run):
    result, calls = run("simulator --seed 7 --sequences 45000")
    assert result.exit_code == 0
    assert sorted(calls) == ["20000 20007", "20000 7", "5000 40007"]


def test_the_seed_is_random_and_is_printed(run):
    seeds = set()
    for _ in range(3):
        result, calls = run("--sequences 5 --runs 1 -j 1 --benchmark-options='hooks --quick'")
        seed = re.search(r"--seed (\d+) repeats", result.output)[1]
        assert re.fullmatch(rf"run {IN_VM} .*/nodes/lammps.yaml .*", calls.pop(7))
        assert calls == [
            f"5 {seed}",
            *(f"fuzz {reader} 600" for reader in ("config", "record", "state", "answer")),
            f"chaos --seed={seed} --duration=270",
            "run --jobs=1 scenarios",
            f"chaos --seed={seed} {IN_VM} --duration=30 --pause=8",
            "benchmark hooks --quick",
        ]
        seeds.add(seed)
    assert len(seeds) > 1


@pytest.mark.parametrize("end", ["exit 1", "kill -KILL $$"])
def test_a_violation_or_a_crash_is_narrowed_to_its_seed(run, end):
    script = f"if [ $2 -le 31234 ] && [ 31234 -lt $(($1 + $2)) ]; then {end}; fi"
    result, calls = run("simulator --seed 1 -j 1", script)
    (again,) = repeats(result)
    assert result.exit_code == 1
    assert again.endswith("program 1 31234")
    assert subprocess.run(again.split(), check=False).returncode
    assert "20000 40001" not in calls


def test_a_failure_of_a_whole_batch_is_repeated_as_one(run):
    result, _ = run("simulator --seed 3 --sequences 1000", "[ $1 -lt 1000 ]")
    assert repeats(result)[0].endswith("program 1000 3")


def test_a_failed_chaos_seed_is_named_and_the_rest_still_run(run):
    arguments = "chaos benchmarks --seed 10 --runs 3 --duration 1m --chaos-options=--sanitizer=asan"
    result, calls = run(arguments, '[ "$2" != --seed=11 ]')
    assert (result.exit_code, len(calls)) == (1, 4)
    assert repeats(result) == [
        ".venv/bin/releasable chaos --seed=11 --duration=1m --sanitizer=asan"
    ]


def test_only_the_chaos_runs_that_passed_are_added_up(run):
    script = 'echo "40 handovers, 1 rollbacks, 7 faults, 3 troubles"; [ "$2" != --seed=11 ]'
    result, _ = run("chaos --seed 10 --runs 3", script)
    assert "2 of 3 runs passed: 80 handovers, 14 faults" in result.output


def test_each_release_is_run_though_an_earlier_one_has_failed(run):
    result, calls = run(
        "releases --slurm /usr /etc --slurm /etc /usr", '[ "$2" != --slurm-prefix=/usr ]'
    )
    assert calls == [
        "run scenarios",
        "run --slurm-prefix=/usr --slurm-source=/etc scenarios",
        "run --slurm-prefix=/etc --slurm-source=/usr scenarios",
    ]
    assert (result.exit_code, repeats(result)) == (1, [f".venv/bin/releasable {calls[1]}"])


def test_a_reader_that_crashes_is_named_with_what_the_fuzzer_said(run):
    result, _ = run("fuzz --fuzz-seconds 5", '[ "$2" != state ] || { echo overflow; exit 1; }')
    (again,) = repeats(result)
    assert again.endswith("fuzz state 5")
    assert "overflow" in result.output


@pytest.mark.parametrize("part", ["fuzz", "chaos", "releases", "benchmarks"])
def test_a_part_that_cannot_run_is_no_violation(run, part):
    assert run(f"{part} --runs 1", "exit 2")[0].exit_code == 2
