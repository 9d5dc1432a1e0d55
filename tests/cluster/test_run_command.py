import json
import re
import signal
import time
from pathlib import Path
from xml.etree import ElementTree

import docker.errors
import pytest

from slurm_releasable import bundled
from slurm_releasable.cluster.docker.engine import api

RUNNING = ["sbatch: -J low -L abaqus:4", "expect: {low: running}"]


def start_and_wait_for_step(releasable, text):
    run = releasable.start("run", "-v", releasable.story([*RUNNING, "sleep: 10m"]))
    assert any(text in line for line in run.stderr)
    assert releasable.left_by(run.pid)
    return run


def test_a_pass_writes_its_reports_and_leaves_nothing(releasable):
    reports = ("--json", "--junit", "out/junit.xml", "--html", "page.html")
    done = releasable("run", bundled.demo_scenario(), "-k", "license", *reports)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["passed"] == 1
    suite = ElementTree.parse(releasable.folder / "out/junit.xml").find("testsuite")
    assert (suite.get("tests"), suite.get("failures")) == ("1", "0")
    assert "urgent-job-borrows-tokens" in (releasable.folder / "page.html").read_text()
    assert not releasable.left_by(done.args)
    assert not (releasable.folder / "releasable-logs").exists()


def test_a_failure_shows_the_step_and_the_state_and_saves_the_logs(releasable):
    done = releasable("run", releasable.story([*RUNNING, "{expect: {low: suspended}, within: 1}"]))
    assert done.returncode == 1
    for part in (
        "story.yaml:12: expect: {low: suspended}",
        "expected within 1 s: low to be suspended",
        "seen: job 1 RUNNING, processes: running",
        "license/abaqus: 4 of 10 used",
        "license server: job 1 has 4 abaqus",
    ):
        assert part in done.stdout
    (logs,) = (releasable.folder / "releasable-logs").iterdir()
    assert "JobId=1" in (logs / "slurmctld-ctl.log").read_text()
    assert "batch job 1" in (logs / "slurmd-n1.log").read_text()
    assert not releasable.left_by(done.args)


def test_the_demo_fails_on_stock_slurm(releasable):
    demo = bundled.demo_scenario().read_text()
    story = demo.replace("      used: {abaqus: 10}\n", "      used: {abaqus: 10}\n    within: 4\n")
    (releasable.folder / "demo.yaml").write_text(story)
    done = releasable("run", "demo.yaml", "-k", "license", "--select", "stock")
    assert done.returncode == 1
    assert "reason: Licenses" in done.stdout


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_leaves_nothing(releasable, number):
    with start_and_wait_for_step(releasable, "sleep") as run:
        run.send_signal(number)
        assert "Traceback" not in run.stderr.read()
    assert run.returncode == 130
    assert not releasable.left_by(run.pid)


def test_an_interrupt_while_the_cluster_starts_leaves_nothing(releasable):
    with releasable.start("run", releasable.story(["sleep: 10m"])) as run:
        deadline = time.monotonic() + 1800
        while not releasable.left_by(run.pid):
            assert run.poll() is None
            if time.monotonic() > deadline:
                run.kill()
            time.sleep(0.05)
        run.send_signal(signal.SIGINT)
        run.communicate()
    assert run.returncode == 130
    assert not releasable.left_by(run.pid)


def test_the_next_run_removes_what_a_killed_run_left(releasable):
    with start_and_wait_for_step(releasable, "sleep") as run:
        run.kill()
    assert releasable("run", releasable.story([])).returncode == 0
    # The containers stopped at once, which Docker may have miscounted. Nothing else may stay.
    for network in releasable.left_by(run.pid):
        with pytest.raises(docker.errors.APIError, match="active endpoints"):
            api().remove_network(network["Name"])
        assert not api().inspect_network(network["Name"])["Containers"]


def test_a_daemon_that_fails_to_start_says_why(releasable):
    done = releasable("run", releasable.story([], conf="NoSuchKey=1"))
    assert done.returncode == 2
    assert "slurmctld-ctl has exited with status 1" in done.stdout
    assert "NoSuchKey" in done.stdout
    assert not releasable.left_by(done.args)


def test_no_docker_is_a_message_but_a_wrong_file_comes_first(releasable):
    nowhere = {"DOCKER_HOST": f"unix://{releasable.folder}/no.sock"}
    done = releasable("run", **nowhere)
    assert done.returncode == 2
    assert done.stderr.startswith("releasable: cannot reach Docker: ")
    done = releasable("run", releasable.story(["slep: 1"]), **nowhere)
    assert done.returncode == 2
    assert done.stderr.startswith("releasable: story.yaml:10: ")


def test_pytest_collects_and_runs_scenario_files(releasable):
    releasable.story(["run: sinfo"], name="good.yaml")
    releasable.story(["run: exit 7"], name="bad.yaml")
    releasable.story(["run: exit 8"], name="unwanted.yaml")
    (releasable.folder / "other.yaml").write_text("not: a scenario\n")
    options = ["-p", "slurm_releasable.scenario.pytest_plugin", "-n", "2", "-k", "not unwanted"]
    done = releasable(*options, "--junitxml=junit.xml", module="pytest")
    assert "1 failed, 1 passed" in done.stdout
    failure = ElementTree.parse(releasable.folder / "junit.xml").find(".//failure").text
    assert "bad.yaml:10" in failure
    assert "status 7" in failure


def test_the_example_for_a_sites_ci_passes(releasable):
    page = (Path(__file__).parents[2] / "docs/harness.md").read_text()
    hook = "/etc/slurm/hooks/abaqus-suspend"
    files = {
        "scenarios/abaqus.yaml": re.search(r"```yaml\n(version.*?)```", page, re.S)[1],
        "slurm/releasable.conf": f"LicenseName=abaqus Server=None PreSuspend={hook}\n",
        "slurm/hooks/abaqus-suspend": "#!/bin/sh\necho site-hook-ran\n",
    }
    for name, text in files.items():
        (releasable.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (releasable.folder / name).write_text(text)
    done = releasable("run", "scenarios", "--junit", "report.xml", "--logs", "logs")
    assert done.returncode == 0, done.stdout + done.stderr
    logs = (releasable.folder / "logs").rglob("slurmd-n*.log")
    assert any("site-hook-ran" in log.read_text() for log in logs)
