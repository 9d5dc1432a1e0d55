"""Installed outside the checkout, the harness still has all that it needs."""

import os
import subprocess
import sys

import pytest

from slurm_releasable import bundled


def run(*command, folder):
    environment = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def built_wheel(folder):
    """By way of the source distribution, which must therefore be whole too."""
    run(sys.executable, "-m", "build", "--outdir", "dist", bundled.root(), folder=folder)
    return next((folder / "dist").glob("*.whl"))


def git_url(folder):
    git = ["git", f"--git-dir={folder}/repository.git", "-c", "user.name=t", "-c", "user.email=t@t"]
    run("git", "init", "--bare", "repository.git", folder=folder)
    for arguments in (["add", "--all"], ["commit", "--message=The working tree"]):
        run(*git, "--work-tree=.", *arguments, folder=bundled.root())
    return f"git+file://{folder}/repository.git"


@pytest.mark.parametrize("source", [built_wheel, git_url])
def test_run_with_no_path_plays_the_demo(tmp_path, source):
    run(sys.executable, "-m", "venv", "--without-pip", "venv", folder=tmp_path)
    pip = [sys.executable, "-m", "pip", "--python", "venv/bin/python"]
    run(*pip, "install", "--no-compile", source(tmp_path), folder=tmp_path)
    assert "2 passed" in run("venv/bin/releasable", "run", folder=tmp_path)
    assert "Renew" in run("venv/bin/releasable", "plan", "--max-urgent-wait=1m", folder=tmp_path)
    assert "--releasable-select" in run("venv/bin/pytest", "--help", folder=tmp_path)
