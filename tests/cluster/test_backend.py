"""What every back end must do. pytest's options choose one; scripts/test runs this on each."""

import pytest
from pexpect.socket_pexpect import SocketSpawn

from slurm_releasable.cluster.spec import ClusterSpec, File
from slurm_releasable.scenario.load import load_text
from slurm_releasable.scenario.session import Session

pytestmark = pytest.mark.every_backend

STORY = """\
version: 1
cluster:
  select: stock
  slurm.conf: |
    NodeName=n[1-2] CPUs=2
    PartitionName=low Nodes=ALL Default=YES
    Licenses=abaqus:10
steps:
  - sbatch: -J low --no-requeue -w n1 -L abaqus:4
  - expect: {low: {is: running, holds: {abaqus: 4}}}

  - run: scontrol suspend <low>
  - expect: {low: suspended}
  - restart: slurmctld
  - restart: n1
  - expect: {command: {run: scontrol show slurmd, host: n1}}
  - run: scontrol resume <low>
  - expect: {low: {is: running, stops: 1}}

  - cut-off: n2
  - {run: "timeout 2 bash -c 'true >/dev/tcp/ctl/6817'", host: n2, status: failure}
  - {run: 'true >/dev/tcp/ctl/6817', host: n1}
  - reconnect: n2
  - expect: {command: {run: 'true >/dev/tcp/ctl/6817', host: n2}}

  - node-down: n1
  - expect: {low: {processes: none}, server: {in-use: {abaqus: 0}}}
"""


def test_hosts_share_only_some_folders_and_the_next_cluster_starts_clean(releasable_backend):
    spec = ClusterSpec("NodeName=n1", select="stock")
    for _ in range(2):
        cluster = releasable_backend.cluster(spec)
        try:
            cluster.create_hosts()
            assert cluster.read_file("/shared/note") is None
            assert cluster.read_file("/etc/slurm/note", "n1") is None
            assert cluster.run("pgrep -x sleep", host="n1").status == 1

            cluster.write_files({"/shared/note": File("all"), "/etc/slurm/note": File("n1")}, "n1")
            cluster.run("sleep 1000 &> /dev/null &", host="n1", check=True)
            assert cluster.read_file("/shared/note") == "all"
            assert cluster.read_file("/etc/slurm/note") is None
            assert cluster.run("pgrep -x sleep").status == 1
        finally:
            cluster.destroy()


def test_commands_get_their_user_input_terminal_and_timeout(releasable_backend):
    cluster = releasable_backend.cluster(ClusterSpec("NodeName=n1", select="stock"))
    try:
        cluster.create_hosts()
        text = "".join(f"{number}\n" for number in range(200_000))
        done = cluster.run("cat; whoami; hostname >&2; exit 3", host="n1", user="bob", stdin=text)
        assert (done.status, done.stdout, done.stderr) == (3, text + "bob\n", "n1\n")
        assert cluster.run("sleep 1000", timeout=0.1).status is None

        process, terminal = cluster.open_terminal("tty; read -r status; exit $status")
        with terminal:
            shell = SocketSpawn(terminal, timeout=120)
            shell.expect("/dev/pts/")
            shell.sendline("4")
            assert process.status.result() == 4
    finally:
        cluster.destroy()


def test_the_checker_follows_a_job_through_faults_and_logs_are_saved(releasable_backend, tmp_path):
    (scenario,) = load_text(STORY)
    cluster = releasable_backend.cluster(scenario.spec)
    with cluster, Session(cluster, scenario) as session:
        for step in scenario.steps:
            session.do(step)
        cluster.save_logs(tmp_path)
    assert "JobId=1" in (tmp_path / "slurmctld-ctl.log").read_text()
    assert "batch job 1" in (tmp_path / "slurmd-n1.log").read_text()
    assert '"checkout"' in (tmp_path / "history.jsonl").read_text()
