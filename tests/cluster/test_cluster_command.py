import json
import os
import sys

import pexpect
import pytest

from slurm_releasable import bundled
from slurm_releasable.cluster.docker import inventory
from slurm_releasable.cluster.docker.engine import api


def assert_unprivileged(name):
    for each in api().containers(filters={"label": f"{inventory.CLUSTER}={name}"}):
        assert not api().inspect_container(each)["HostConfig"]["Privileged"]
        assert {mount["Type"] for mount in each["Mounts"]} == {"volume"}
    assert api().inspect_network(f"releasable-{name}")["Internal"]


@pytest.mark.every_backend
def test_a_cluster_s_whole_life(releasable, name, pytestconfig):
    def cluster(action, *arguments, **options):
        return releasable("cluster", action, "--name", name, *arguments, **options)

    def pid_of(daemon, *where):
        return cluster("exec", *where, "--", "cat", f"/run/slurm/{daemon}.pid").stdout

    backend = pytestconfig.getoption("releasable_backend") or "docker"
    up = cluster("up", "--json", "--backend", backend)
    assert json.loads(up.stdout)["hosts"] == ["ctl", "n1", "n2"], up.stderr
    assert "exists" in cluster("up").stderr
    listed = json.loads(releasable("cluster", "list", "--json").stdout)["clusters"]
    assert {"name": name, "hosts": ["ctl", "n1", "n2"], "running": True, "kept": True} in listed
    if backend == "docker":
        assert_unprivileged(name)

    script = "cat; whoami; hostname >&2; exit 3"
    done = cluster("exec", "--node", "n2", "--user", "bob", "--", "sh", "-c", script, stdin="in\n")
    assert (done.returncode, done.stdout, done.stderr) == (3, "in\nbob\n", "n2\n")
    assert cluster("exec", "--node", "n9", "--", "true").returncode == 2
    assert "no user carol" in cluster("exec", "--user", "carol", "--", "true").stderr

    for daemon, where, how in (("slurmctld", [], []), ("slurmd-n1", ["--node", "n1"], ["--kill"])):
        before = pid_of(daemon, *where)
        assert cluster("restart", *where, *how).returncode == 0
        assert pid_of(daemon, *where) not in ("", before)
    assert cluster("exec", "--user", "alice", "--", "srun", "-w", "n1", "hostname").stdout == "n1\n"

    arguments = ["-m", "slurm_releasable", "cluster", "shell", "--name", name]
    environment = os.environ | {"PYTHONPATH": str(bundled.PACKAGE.parent)}
    with pexpect.spawn(sys.executable, arguments, env=environment, timeout=120) as shell:
        shell.expect("root@ctl:/shared")
        shell.sendline("exit 4")
        shell.expect(pexpect.EOF)
        assert shell.wait() == 4

    assert cluster("down").returncode == 0
    assert name not in releasable("cluster", "list").stdout
    assert f"no cluster named {name}" in cluster("exec", "--", "true").stderr


def test_a_small_copy_of_a_site_runs_jobs(releasable, name):
    (releasable.folder / "slurm.conf").write_text(
        "ClusterName=site\nSlurmctldHost=head\nAuthType=auth/munge\nLicenses=abaqus:50\n"
        "NodeName=cn[001-400] CPUs=64 RealMemory=256000\n"
        "PartitionName=batch Nodes=ALL Default=YES MaxTime=2-0\n"
    )
    up = releasable("cluster", "up", "--name", name, "--slurm-conf", "slurm.conf")
    assert "changed: " in up.stdout, up.stderr
    job = ["srun", "-p", "batch", "-L", "abaqus:50", "echo", "ran"]
    assert releasable("cluster", "exec", "--name", name, "--", *job).stdout == "ran\n"
