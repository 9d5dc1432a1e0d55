"""What only the virtual machine has, and how it fails. test_backend.py has the rest."""

import contextlib
import os
import shutil
import signal
import time
from pathlib import Path

import pytest

from slurm_releasable.cluster.spec import ClusterSpec
from slurm_releasable.cluster.vm import machine
from slurm_releasable.cluster.vm.backend import VmBackend
from slurm_releasable.cluster.vm.qemu import find_qemu
from slurm_releasable.errors import SetupError

pytestmark = pytest.mark.vm

ONE_NODE = ClusterSpec(
    "NodeName=n1 CPUs=2\nPartitionName=low Nodes=ALL Default=YES", select="stock"
)


@pytest.fixture(autouse=True)
def marked(monkeypatch):
    """Lists the processes that this test has started, by a variable that they inherit."""
    find_qemu()
    monkeypatch.setenv("STARTED_BY_TEST", mark := os.urandom(8).hex())

    def marked():
        found = {}
        for process in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                if mark.encode() in (process / "environ").read_bytes():
                    name = (process / "comm").read_text().strip()
                    found[int(process.name)] = name, (process / "cwd").readlink()
        return found

    return marked


def wait_for(condition, seconds=600):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return found


def path_with_qemu(folder, script):
    """A PATH whose qemu is that script, in which $qemu is the real one."""
    program = folder / "qemu-system-x86_64"
    program.write_text(f"#!/bin/sh\nqemu={shutil.which(program.name)}\n{script}\n")
    program.chmod(0o755)
    return f"{folder}:{os.environ['PATH']}"


def test_jobs_run_under_cgroup_v2_with_swap_and_no_network(releasable_backend, tmp_path):
    if "cgroup-v2" in releasable_backend.lacking:
        pytest.skip("needs --releasable-backend vm")
    with releasable_backend.cluster(ONE_NODE) as cluster:
        own = cluster.run("srun cat /proc/self/cgroup", user="alice", check=True).stdout
        assert own == "0::/system.slice/n1_slurmstepd.scope/job_1/step_0/user/task_0\n"
        memory = dict(line.split()[:2] for line in cluster.read_file("/proc/meminfo").splitlines())
        assert min(int(memory["MemTotal:"]), int(memory["SwapTotal:"])) >= 1 << 20
        classes = cluster.run("cat /sys/bus/pci/devices/*/class", check=True).stdout.split()
        assert [each for each in classes if each.startswith("0x02")] == []  # network devices
        assert cluster.run("ip route | cut -d ' ' -f 1").stdout == "10.230.0.0/24\n"
        cluster.save_logs(tmp_path)
    assert (tmp_path / "console.log").exists()


def test_no_qemu_and_too_little_memory_are_one_line_each(releasable, marked):
    for environment, text in (
        ({"PATH": str(releasable.folder)}, "qemu-system-x86_64 is not on PATH; install qemu"),
        ({"RELEASABLE_VM_MEMORY": "1000000"}, "a virtual machine needs 1000512 MB of memory, but"),
        ({"RELEASABLE_VM_MEMORY": "64"}, "RELEASABLE_VM_MEMORY must be megabytes of memory from"),
    ):
        done = releasable("run", "--backend", "vm", **environment)
        assert (done.returncode, done.stderr.count("\n")) == (2, 1)
        assert done.stderr.startswith(f"releasable: {text}")
    assert not marked()


@pytest.mark.parametrize(
    ("script", "last_words"),
    [
        ('ulimit -v 1500000; exec $qemu "$@"', "Cannot allocate memory"),
        ('exec $qemu "$@" -append "console=ttyS0 quiet panic=-1"', "Kernel panic"),
    ],
    ids=["memory", "panic"],
)
def test_a_failed_boot_is_reported_once_with_its_console(releasable, marked, script, last_words):
    stories = [releasable.story([], name=name) for name in ("one.yaml", "two.yaml")]
    path = path_with_qemu(releasable.folder, script)
    done = releasable("run", "--backend", "vm", *stories, PATH=path)
    (log,) = releasable.folder.glob("releasable-logs/*/console.log")
    assert done.returncode == 2
    assert (done.stdout + done.stderr).count("the virtual machine did not boot") == 1
    assert str(log.relative_to(releasable.folder)) in done.stderr
    assert last_words in done.stderr
    assert last_words in log.read_text()
    assert not marked()


def test_a_guest_that_hangs_is_given_up(tmp_path, monkeypatch, marked):
    monkeypatch.setenv("PATH", path_with_qemu(tmp_path, '$qemu "$@" -S'))
    monkeypatch.setattr(machine, "ANSWER_SECONDS", 2)
    with pytest.raises(SetupError, match="did not boot: the guest gave no answer in 2 s"):
        VmBackend(logs=tmp_path).prepare(ONE_NODE)
    assert list(tmp_path.glob("vm-*/console.log"))
    wait_for(lambda: not marked(), 30)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_a_run_that_is_ended_leaves_no_process_and_no_folder(releasable, marked, number):
    with releasable.start("run", "--backend", "vm", releasable.story(["sleep: 10m"])) as run:
        (folder,) = wait_for(lambda: [at for name, at in marked().values() if "qemu" in name])
        run.send_signal(number)
        assert "Traceback" not in run.stderr.read()
    wait_for(lambda: not marked(), 30)
    assert not folder.exists()
