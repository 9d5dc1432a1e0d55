"""A replay's job as a real process, and what the player makes of its log."""

import os
import shutil
import signal
import subprocess
import time
from importlib import resources
from pathlib import Path

import pytest

from slurm_releasable.replay.guest.logs import JobLog

pytestmark = pytest.mark.skipif(
    not shutil.which("cc") or not Path("/proc/self/stat").exists(), reason="needs cc and /proc"
)


@pytest.fixture
def job(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    source = resources.files("slurm_releasable.replay") / "guest" / "job.c"
    subprocess.run(["cc", "-o", "job", str(source)], check=True)
    Path("begun").mkdir()
    Path("jobs.log").touch()
    with subprocess.Popen(["./job", "job.sh", "7", "600", "0", "1", "0", ".", "0"]) as process:
        yield process
        process.kill()


def next_marks(log):
    deadline = time.monotonic() + 30
    while not (marks := list(log.marks(suspended=[7]))):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return [what for _, what, _ in marks]


def test_a_stop_that_the_job_could_not_log_is_seen_at_once_and_only_once(job):
    log = JobLog()
    assert next_marks(log) == ["begin"]
    for _ in range(2):
        job.send_signal(signal.SIGSTOP)
        os.waitpid(job.pid, os.WUNTRACED)
        assert [what for _, what, _ in log.marks(suspended=[7])] == ["stop"]
        job.send_signal(signal.SIGCONT)
        assert next_marks(log) == ["continue"]


def test_a_job_that_runs_on_is_not_taken_for_stopped_on_slurms_word(job):
    log = JobLog()
    assert next_marks(log) == ["begin"]
    assert not list(log.marks(suspended=[7]))
