"""The local back end on Debian's Slurm. A container stands for the user's machine."""

import hashlib
import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from slurm_releasable import bundled
from slurm_releasable.cluster.docker import image
from slurm_releasable.cluster.docker.build_container import FOLDER, SLURM_SOURCE, build_container
from slurm_releasable.cluster.docker.plugin import source_files

SLURM = f"--slurm-prefix /usr --slurm-source {SLURM_SOURCE}"
RUN = f"python3 -m slurm_releasable run {SLURM}"
DEMO = "scenarios/handover/urgent-job-borrows-tokens.yaml"
SUITE = Path(__file__).parents[1] / "test_backend.py"
# What an ordinary machine allows, and Docker by default does not.
ALLOW_NAMESPACES = {
    "CapAdd": ["SYS_ADMIN", "NET_ADMIN"],
    "SecurityOpt": ["apparmor=unconfined"],
    "MaskedPaths": [],
    "ReadonlyPaths": [],
}
# If a cluster read the machine's configuration, its commands would fail.
SITE_CONF = "This is the machine's own slurm.conf\n"
LEFT_BEHIND = """
    find /tmp /shared /etc/slurm/ /opt /usr/local/bin /var/log/slurm /var/spool /run /dev/shm
    ps -e -o comm= | grep -E 'slurm|munge|solver|stand-in|python' | sort
    cat /proc/mounts /etc/slurm/slurm.conf; ip -o link
"""
NODE = """\
version: 1
cluster:
  select: stock
  /srv/site/note: hello
  slurm.conf: |
    NodeName=n[1-2] CPUs=2
    PartitionName=low Nodes=ALL Default=YES
    Licenses=abaqus:10
steps:
  - sbatch: -J low -w n1 -L abaqus:4
  - sbatch: -J other -w n2 -L abaqus:4
  - expect: {low: running, other: running, file: {path: /srv/site/note, contains: hello}}
"""
STORIES = {
    "sleep.yaml": NODE + "  - sleep: 10m\n",
    "crash.yaml": NODE
    + "  - node-down: n1\n  - expect: {low: {processes: none}, other: {is: running, stops: 0}}\n",
    "cut.yaml": NODE
    + """\
  - cut-off: n1
  - {run: "timeout 1 bash -c 'true >/dev/tcp/ctl/6817'", host: n1, status: failure}
  - {run: 'true >/dev/tcp/ctl/6817', host: n2}
  - reconnect: n1
  - {run: 'true >/dev/tcp/ctl/6817', host: n1}
  - {run: touch /usr/lib/x, status: failure, output: Read-only file system}
""",
}


class Machine:
    def __init__(self, container):
        self.container = container
        container.put(source_files([*bundled.CONTENTS, "harness"]))
        container.put({SUITE.name: SUITE.read_bytes()})
        container.put({name: text.encode() for name, text in STORIES.items()})
        container.run("cat > /etc/slurm/slurm.conf; chmod 777 .", stdin=SITE_CONF, check=True)
        # Slurm will not listen on a machine whose only IPv4 address is 127.0.0.1.
        container.run("ip address add 127.0.0.2/8 dev lo", check=True)
        self._before = self._state()

    def _state(self):
        return self.container.run(LEFT_BEHIND, check=True).stdout

    @staticmethod
    def options(user, namespaces):
        environment = {"PYTHONPATH": "harness", "XDG_CACHE_HOME": f"{FOLDER}/cache"}
        environment["CFLAGS"] = "-O0"  # compiles in half the time
        return {"user": user, "environment": environment | {"RELEASABLE_NAMESPACES": namespaces}}

    def run(self, line, user=None, namespaces=""):
        done = self.container.run(line, timeout=900, **self.options(user, namespaces))
        assert done.status == 0, done.output
        return done.stdout

    def start_sleeping(self, user, namespaces):
        """A run whose jobs have started, and its pid."""
        output, asleep = bytearray(), threading.Event()

        def watch(_, data):
            output.extend(data)
            if b"sleep: 10m" in output:
                asleep.set()

        line = f"echo $$; exec {RUN} -v sleep.yaml"
        process = self.container.start(line, watch, timeout=300, **self.options(user, namespaces))
        process.status.add_done_callback(lambda _: asleep.set())
        asleep.wait()
        assert not process.status.done(), output.decode()
        assert "slurmstepd" in self._state()
        return process, int(output.split()[0])

    def assert_unchanged(self, within=0):
        deadline = time.monotonic() + within
        while (state := self._state()) != self._before and time.monotonic() < deadline:
            time.sleep(0.2)
        assert state == self._before


@pytest.fixture
def machine():
    base = image.ensure_image(print)
    dockerfile = Path(__file__).with_name("Dockerfile").read_bytes()
    tag = f"slurm-releasable-local:{hashlib.sha256(dockerfile + base.encode()).hexdigest()[:12]}"
    with image.build_lock("image for the local back end", print):
        if not image.exists(tag):
            image.build(tag, {"Dockerfile": dockerfile}, base, print)
    with build_container(tag, **ALLOW_NAMESPACES) as container:
        yield Machine(container)


def test_scenarios_pass_for_root_and_for_a_user_with_and_without_namespaces(machine):
    machine.run(f"{RUN} {DEMO} -k gres", "bob", "yes")
    pytest_line = "python3 -m pytest -p slurm_releasable.scenario.pytest_plugin -p no:cacheprovider"
    pytest_line += f" {SLURM.replace('--', '--releasable-')}"
    refused = "setpriv --bounding-set -sys_admin"
    runs = [
        (f"{RUN} --json {DEMO} -k license", None, "yes"),
        (f"{RUN} --json cut.yaml crash.yaml", None, "yes"),
        (f"{refused} {RUN} --json cut.yaml crash.yaml", None, ""),
        (f"{pytest_line} {DEMO} -k license", "bob", "no"),
        (f"{pytest_line} --basetemp=suite {SUITE.name}", None, "yes"),
    ]
    with ThreadPoolExecutor(len(runs)) as pool:
        *reports, by_pytest, by_suite = pool.map(lambda run: machine.run(*run), runs)
    counts = [(report["passed"], report["skipped"]) for report in map(json.loads, reports)]
    assert counts == [(1, 0), (2, 0), (1, 1)]
    assert "needs cut-off (no namespaces: cannot make namespaces" in reports[2]
    assert "1 passed" in by_pytest
    assert "passed" in by_suite
    assert "skipped" not in by_suite
    machine.assert_unchanged()


@pytest.mark.parametrize(("user", "namespaces"), [(None, "yes"), ("bob", "no")])
def test_nothing_is_left_after_ctrl_c_or_a_kill(machine, user, namespaces):
    for name, seconds in (("INT", 0), ("KILL", 30)):
        process, pid = machine.start_sleeping(user, namespaces)
        machine.run(f"kill -{name} -- -{pid}")
        assert process.status.result() in (130, 137)
        machine.assert_unchanged(within=seconds)


def test_the_next_run_removes_what_a_killed_supervisor_left(machine):
    process, pid = machine.start_sleeping("bob", "no")
    machine.run(f"supervisor=$(pgrep -P {pid}); kill -STOP {pid} && kill -KILL $supervisor {pid}")
    process.status.result()
    assert "slurmctld" in machine.run("ps -e")
    assert "which a killed run left" in machine.run(f"{RUN} -v cut.yaml 2>&1", "bob", "no")
    machine.assert_unchanged(within=10)
