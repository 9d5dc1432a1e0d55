"""What the harness starts and breaks on request, apart from the plugin."""

import pytest

from slurm_releasable.errors import CheckFailedError

STOCK = """\
version: 1
cluster:
  select: stock
  slurm.conf: |
    NodeName=n1 CPUs=4
    PartitionName=low Nodes=ALL Default=YES
    Licenses=abaqus:10
"""


def test_the_cluster_fixture_runs_jobs_with_the_plugin(cluster):
    assert "select/cons_tres_releasable" in cluster.run("scontrol show config").stdout
    job = cluster.run("srun -N 2 -L abaqus:1 hostname | sort", user="alice")
    assert job.stdout == "n1\nn2\n"


def test_an_expectation_must_hold_for_its_whole_time(slurm_session):
    slurm_session.do({"sbatch": "-J brief", "script": "solver --work 3"})
    with pytest.raises(CheckFailedError, match="expected for 60 s, but after"):
        slurm_session.do({"expect": {"brief": "running"}, "for": 60})


def test_the_drain_lets_a_launch_finish_before_it_cancels(start_session):
    prolog = "    Prolog=/etc/slurm/prolog\n  /etc/slurm/prolog: |\n    #!/bin/sh\n    sleep 4\n"
    session = start_session(STOCK + prolog)
    session.do({"sbatch": "-J young"})
    session.do({"expect": {"young": {"state": "RUNNING"}}})
    session.drain()
    assert "Launching batch job 1" in session.cluster.read_file("/var/log/slurm/slurmd-n1.log")


def test_the_backup_takes_over(start_session):
    session = start_session(STOCK + "    SlurmctldHost=ctl\n    SlurmctldHost=backup\n")
    session.do({"sbatch": "-J low -L abaqus:10"})
    session.do({"expect": {"low": "running"}})
    session.do({"fail-over": "takeover"})
    session.do({"expect": {"low": "running", "log": {"of": "backup", "contains": "as primary"}}})
    assert "at ctl is DOWN" in session.cluster.run("scontrol ping").stdout
    session.do({"finish": "low"})
    session.do({"expect": {"low": "completed"}, "within": 60})


def test_slurmdbd_records_a_job_s_tokens(start_session):
    accounting = (
        "    AccountingStorageType=accounting_storage/slurmdbd\n"
        "    AccountingStorageTRES=license/abaqus\n"
        "  sacctmgr: add resource name=cfd server=flex count=5 cluster=harness allowed=100\n"
    )
    session = start_session(STOCK + accounting)
    session.do({"sbatch": "-J low -L abaqus:3,cfd@flex:2 --wrap true"})
    sacct = {
        "run": "sacct -aXP -o State,Account,AllocTRES",
        "output": ["COMPLETED|lab", "abaqus=3"],
    }
    session.do({"expect": {"command": sacct, "total": {"cfd@flex": 5}}, "within": 60})


def test_a_node_is_cut_off_and_goes_down(start_session):
    session = start_session(STOCK)
    reach = "timeout 2 bash -c ': < /dev/tcp/n1/6818'"
    session.do({"sbatch": "-J low -L abaqus:10"})
    session.do({"expect": {"low": "running"}})
    session.do({"cut-off": "n1"})
    session.do({"run": reach, "status": "failure"})
    session.do({"reconnect": "n1"})
    session.do({"expect": {"command": {"run": reach}, "low": "running"}})
    session.do({"node-down": "n1"})
    session.do({"expect": {"low": {"processes": "none"}, "nodes": {"n1": "down"}}})
    session.do({"node-up": "n1"})
    again = {"is": "running", "restarts": 1, "lost-work": "at least 0.1"}
    session.do({"expect": {"low": again}, "within": 60})


def test_mpi_works_by_srun_and_by_mpirun(cluster):
    program = """
        #include <mpi.h>
        #include <stdio.h>
        int main(void) {
            int rank, sum;
            MPI_Init(0, 0);
            MPI_Comm_rank(MPI_COMM_WORLD, &rank);
            rank++;
            MPI_Reduce(&rank, &sum, 1, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
            if (rank == 1) printf("sum %d\\n", sum);
            return MPI_Finalize();
        }
    """
    cluster.run("mpicc -x c - -o sum", stdin=program, user="alice", check=True)
    for launch in ("srun -N 2 --mpi=pmix ./sum", "salloc -Q -N 2 mpirun ./sum"):
        result = cluster.run(launch, user="alice")
        assert (result.status, result.stdout) == (0, "sum 3\n"), result.output
