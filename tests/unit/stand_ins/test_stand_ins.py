"""The stand-ins together, as child processes of the test."""

import json
import os
import pwd
import re
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

from slurm_releasable.cluster.layout import Layout
from slurm_releasable.cluster.tools import tool_files
from slurm_releasable.errors import ReleasableError
from slurm_releasable.site.license_server.formats import parse_status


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
        output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "errors": "replace"}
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


def test_a_handler_of_the_solver_is_not_overtaken_by_another(site):
    solver = site.solver("--lets-go", "signal")
    solver.send_signal(signal.SIGSTOP)
    stat = Path(f"/proc/{solver.pid}/stat")
    deadline = time.monotonic() + 30
    while ") T " not in stat.read_text():
        assert time.monotonic() < deadline
    # Both are pending when it goes on. Nested handlers would end with the first.
    solver.send_signal(signal.SIGUSR1)
    solver.send_signal(signal.SIGCONT)
    history = site.orders / "history.jsonl"
    while len(names := re.findall(r"SIG\w+", history.read_text())) < 2:
        assert time.monotonic() < deadline
    assert names == ["SIGUSR1", "SIGCONT"]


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
    site.order("conditions", lmremove=False)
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


def feature(site):
    return parse_status(site.run("lmutil", "lmstat", "-a")[0], "lmstat").feature("abaqus")


def holders(site):
    return [(each.user, each.host, each.count) for each in feature(site).holders]


def test_a_desktop_is_served_refused_or_queued(site):
    checkout = ("stand-in-server", "checkout")
    assert site.run(*checkout, "a", "abaqus:8", "--user", "Ann Lee", "--host", "PC.lab")[1] == 0
    assert site.run(*checkout, "b", "abaqus:3")[1] == 1
    assert site.run(*checkout, "b", "abaqus:3", "--queue")[1] == 0
    assert (holders(site), feature(site).queued) == ([("Ann Lee", "PC.lab", 8)], 3)
    site.run("stand-in-server", "checkin", "a")
    assert (holders(site), feature(site).queued) == ([("carol", "b", 3)], 0)


def test_a_checkout_lingers_after_its_solver(site):
    site.order("conditions", linger=600)
    solver = site.solver()
    solver.kill()
    site.wait_for("(linger: 600)")
    assert feature(site).free == 4


def test_pids_and_start_times_can_be_switched(site):
    solver = site.solver()
    holder = feature(site).holders[0]
    assert (holder.pid, bool(holder.start)) == (None, True)
    site.order("conditions", pids=True, start_times=False)
    holder = feature(site).holders[0]
    assert (holder.pid, holder.start, holder.count) == (solver.pid, None, 6)


def test_a_solver_checks_out_again_after_a_restart(site):
    solver = site.solver("--reconnect", "0")
    solver.send_signal(signal.SIGSTOP)
    site.run("stand-in-server", "restart")
    assert holders(site) == []
    solver.send_signal(signal.SIGCONT)
    site.wait_until_used(6)


def test_a_solver_changes_its_tokens_when_told(site):
    site.solver()
    for count in (9, 2):
        (site.orders / "tokens-0").write_text(f"abaqus:{count}")
        site.wait_until_used(count)


def test_a_stale_answer_hides_a_change(site):
    site.order("conditions", state="stale")
    site.run("stand-in-server", "checkout", "a", "abaqus:8")
    assert feature(site).free == 10


@pytest.mark.parametrize("state", ["vendor-down", "empty", "garbled"])
def test_a_faulty_answer_is_no_count(site, state):
    site.order("conditions", state=state)
    with pytest.raises(ReleasableError, match=r"vendor daemon down|empty|not the status"):
        feature(site)


def start_hook(site, name, **variables):
    environment = {f"RELEASABLE_{key.upper()}": str(value) for key, value in variables.items()}
    for tool in (site.folder / "bin").iterdir():
        tool.chmod(0o755)
    hook = site.folder / "etc/hooks" / name
    command = ["sh" if hook.read_text().startswith("#!/bin/sh") else sys.executable, hook]
    site.children.append(
        subprocess.Popen(
            command,
            cwd=site.folder,
            env=environment | {"PATH": f"{site.folder}/bin:{os.defpath}"},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
    )
    return site.children[-1]


def remove_checkouts(site, *checkouts):
    server = f"{site.port}@127.0.0.1"
    lines = "".join(f"{handle} {server} 3 {who}\n" for handle, who in checkouts)
    hook = start_hook(site, "lmremove-checkouts", server=server, feature="ABAQUS", checkouts=lines)
    return hook.communicate(timeout=60)[0], hook.returncode


def test_the_lmremove_hook_removes_only_what_is_still_the_jobs(site):
    for desktop in "abc":
        site.run("stand-in-server", "checkout", desktop, "abaqus:3", "--user=Ann Lee", "--host=n1")
    output, status = remove_checkouts(site, (101, "Ann%20Lee n1"), (102, "bob n1"))
    assert (status, output.splitlines()[-1]) == (0, "RELEASABLE_NOTE=removed 101")
    assert [each.handle for each in feature(site).holders] == ["102", "103"]

    site.order("conditions", lmremove=False)
    output, status = remove_checkouts(site, (103, "Ann%20Lee n1"))
    assert (status, "does not let SlurmUser remove" in output) == (1, True)


def test_the_lmremove_hook_names_the_missing_key(site):
    hook = start_hook(site, "lmremove-checkouts")
    assert ("needs Server=" in hook.communicate(timeout=60)[0], hook.returncode) == (True, 1)


@pytest.mark.parametrize("has_server", [True, False])
def test_the_abaqus_hook_waits_for_its_own_checkout(site, has_server):
    """Of one user's three analyses, one stays, and one lets go well before the other."""
    for name, seconds in (("stays", "1"), ("quick", "0.2"), ("slow", "3")):
        options = ("--lets-go=command", f"--job={name}", f"--wind-down={seconds}")
        site.start("solver", "--tokens=abaqus:3", *options)
    site.wait_until_used(9)
    node = socket.gethostname()
    job = {"hook": "PreSuspend", "resource": "license/abaqus", "count": 3, "uid": os.getuid()}
    job |= {"node": node, "nodes": node, "user": pwd.getpwuid(os.getuid()).pw_name}
    job |= {"server": f"{site.port}@127.0.0.1"} if has_server else {}
    job["resource"] += f"@{site.port}"
    hooks = [
        start_hook(site, "abaqus-control", **job, job_id=number, job_name=name)
        for number, name in enumerate(("slow", "quick"))
    ]
    assert (hooks[0].communicate(timeout=60)[0], hooks[0].returncode) == ("", 0)
    assert feature(site).in_use == 3
