"""The stand-ins together, as child processes of the test."""

import json
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

from slurm_releasable.cluster.layout import Layout
from slurm_releasable.cluster.tools import tool_files


class Site:
    def __init__(self, folder):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        layout = Layout(
            shared=str(folder), tools=str(folder), python=sys.executable, license_port=self.port
        )
        self.folder, self.orders, self.children = folder, Path(layout.stand_ins), []
        for name, data in tool_files(layout, "127.0.0.1").items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(data)
        self.orders.mkdir()
        self.order("pools", abaqus=10)
        self.start("stand-in-server", str(self.port))
        self.wait_for("UP")

    def order(self, name, **values):
        (self.orders / "draft").write_text(json.dumps(values))
        (self.orders / "draft").replace(self.orders / f"{name}.json")

    def start(self, name, *arguments):
        command = [sys.executable, f"bin/{name}", *arguments]
        output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        self.children.append(subprocess.Popen(command, cwd=self.folder, env={}, **output))
        return self.children[-1]

    def run(self, *command):
        child = self.start(*command)
        return child.communicate(timeout=60)[0], child.returncode

    def wait_for(self, text):
        deadline = time.monotonic() + 60
        while text not in (status := self.run("lmutil", "lmstat", "-a")[0]):
            assert time.monotonic() < deadline, status

    def wait_until_used(self, count):
        self.wait_for(f"Total of {count} licenses in use")

    def solver(self, *options):
        solver = self.start("solver", "--tokens", "abaqus:6", *options)
        self.wait_until_used(6)
        return solver


@pytest.fixture
def site(tmp_path):
    site = Site(tmp_path)
    yield site
    for child in site.children:
        if child.returncode is None or not child.stdout.closed:
            child.kill()
            child.communicate()


def test_the_server_refuses_what_it_does_not_have(site):
    site.solver()
    output, status = site.run("solver", "--tokens", "abaqus:5", "--when-refused", "die")
    assert status == 1
    assert "5 of abaqus wanted, 4 free" in output
    assert site.run("solver", "--tokens", "abaqus:4", "--work", "0.1")[1] == 0


@pytest.mark.parametrize(
    ("options", "release"),
    [
        ([], signal.SIGTSTP),
        (["--delay", "0.5"], signal.SIGTSTP),
        (["--lets-go", "signal"], signal.SIGUSR1),
    ],
)
def test_a_solver_lets_go_on_its_signal(site, options, release):
    solver = site.solver(*options)
    solver.send_signal(release)
    site.wait_until_used(0)
    solver.send_signal(signal.SIGCONT)
    site.wait_until_used(6)


def test_a_solver_lets_go_on_a_command(site):
    site.solver("--lets-go", "command", "--job", "beam")
    assert site.run("abaqus", "suspend", "job=other")[1] == 1
    assert site.run("abaqus", "suspend", "job=beam") == ("", 0)
    site.wait_until_used(0)
    assert site.run("abaqus", "resume", "job=beam") == ("", 0)
    site.wait_until_used(6)


def test_lmremove_works_only_after_its_waiting_time(site):
    site.solver("--lets-go", "never").send_signal(signal.SIGTSTP)
    remove = ("lmutil", "lmremove", "-h", "abaqus", "127.0.0.1", str(site.port), "101")
    site.order("conditions", remove_after=600)
    assert site.run(*remove)[1] == 1
    site.wait_until_used(6)
    site.order("conditions")
    assert site.run(*remove)[1] == 0
    site.wait_until_used(0)


def test_a_solver_dies_of_missed_heartbeats(site):
    solver = site.solver("--heartbeat", "1")
    solver.send_signal(signal.SIGSTOP)
    time.sleep(1.2)
    solver.send_signal(signal.SIGCONT)
    assert solver.wait(60) == 1
    site.wait_until_used(0)


def test_the_site_command_reads_the_stand_in(site):
    site.solver()
    site.order("conditions", outside={"abaqus": 2}, reserved={"abaqus": 1}, queued={"abaqus": 5})
    count = ("releasable", "license-server", "--feature", "abaqus", "--free", "--from-file", "out")
    (site.folder / "out").write_text(site.run("lmutil", "lmstat", "-a")[0])
    assert site.run(*count) == ("1\n", 0)
    site.order("conditions", state="down")
    (site.folder / "out").write_text(site.run("lmutil", "lmstat", "-a")[0])
    assert site.run(*count)[1] == 1
