"""What becomes of a scenario that the back end cannot run, in CI and outside it."""

import os
import subprocess
import sys

import pytest

from slurm_releasable import bundled
from slurm_releasable.cluster.base import MULTI_NODE_SRUN
from slurm_releasable.cluster.local import backend
from slurm_releasable.cluster.local.installation import Installation
from slurm_releasable.scenario.load import load_text
from slurm_releasable.scenario.references import needed_features
from slurm_releasable.scenario.runner import Runner

STORY = "version: 1\ncluster:\n  slurm.conf: NodeName=n[1-2]\nsteps: [{step}]\n"
SRUN = "{sbatch: -N 2, script: srun solver}"


def scenario(step="", requires=None):
    text = STORY.format(step=step) + (f"requires: [{requires}]\n" if requires else "")
    return load_text(text)[0]


@pytest.fixture
def local(tmp_path, monkeypatch):
    """The local back end of a machine that has munged and no other program, not even `ip`."""
    (tmp_path / "auth_munge.so").touch()
    (tmp_path / "accounting_storage_mysql.so").touch()
    slurm = Installation(tmp_path, tmp_path, tmp_path, "25.05.8")
    monkeypatch.setattr(Installation, "program", lambda _, name: name == "munged")
    monkeypatch.setattr(backend, "find_installation", lambda *_: slurm)
    monkeypatch.setattr(backend, "temporary_folder", lambda: tmp_path)

    def make(namespaces="", config="/* #undef MULTIPLE_SLURMD */"):
        monkeypatch.setenv("RELEASABLE_NAMESPACES", namespaces)
        (tmp_path / "config.h").write_text(f"/* generated */\n{config}\n")
        return backend.LocalBackend(tmp_path, tmp_path)

    return make


@pytest.mark.parametrize("ci", ["", "false", "true"])
@pytest.mark.parametrize(
    ("requires", "namespaces", "reason", "in_ci"),
    [
        ("accounting", "", "MariaDB's server is not installed", "error"),
        ("hosts", "", "the command ip is not installed", "error"),
        ("hosts", "no", "RELEASABLE_NAMESPACES=no", "skipped"),
        ("before-slurm-25.05", "", "this is Slurm 25.05.8", "skipped"),
        ("accounting, debian", "", "only the Docker back end", "skipped"),
    ],
)
def test_only_a_missing_package_fails_ci(
    local, monkeypatch, ci, requires, namespaces, reason, in_ci
):
    monkeypatch.setenv("CI", ci)
    (outcome,) = Runner(local(namespaces)).run_all([scenario(requires=requires)], 1, print)
    assert outcome.status == (in_ci if ci == "true" else "skipped")
    assert reason in outcome.message


def test_srun_on_two_nodes_needs_namespaces_or_multiple_slurmd(local):
    outcome = Runner(local("no")).run(scenario(SRUN))
    assert outcome.status == "skipped"
    assert "--enable-multiple-slurmd" in outcome.message
    assert MULTI_NODE_SRUN not in local("no", "#define MULTIPLE_SLURMD 1").lacking


@pytest.mark.parametrize(
    ("step", "needed"),
    [
        (SRUN, True),
        ("run: srun --nodes=10 hostname", True),
        ("{repeat: 2, steps: [run: srun -N2 hostname]}", True),
        ("run: srun -N 1 -n 2 hostname", False),
        ("sbatch: -N 2", False),
    ],
)
def test_a_step_shows_that_it_runs_srun_on_several_nodes(step, needed):
    assert (MULTI_NODE_SRUN in needed_features(scenario(step))) == needed


@pytest.mark.parametrize(("ci", "status", "totals"), [("", 0, "2 skipped"), ("1", 1, "1 failed")])
def test_without_docker_pytest_skips_except_in_ci(tmp_path, ci, status, totals):
    (tmp_path / "story.yaml").write_text(STORY.format(step=""))
    (tmp_path / "test_fixture.py").write_text("def test_it(cluster): ...\n")
    environment = {"CI": ci, "DOCKER_HOST": f"unix://{tmp_path}/no.sock"}
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-ra", "-p", "slurm_releasable.scenario.pytest_plugin"],
        cwd=tmp_path,
        env=os.environ | environment | {"PYTHONPATH": str(bundled.PACKAGE.parent)},
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert done.returncode == status, done.stdout + done.stderr
    assert totals in done.stdout
    assert "cannot reach Docker" in done.stdout
    assert ("skipped" in done.stdout) == (not ci)
