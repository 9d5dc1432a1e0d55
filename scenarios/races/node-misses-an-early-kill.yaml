version: 1
name: a job that its node failed to kill as it started is killed before anyone gets its tokens
description: >
  A kill that comes just before slurmd forks the job's slurmstepd finds no step. The node reports the job
  gone, and then starts it. That gap is too narrow to aim at, so the step's socket is hidden from the
  kill, and the epilog puts it back.
requires: [hosts]
variants:
  tokens: [license, gres]
  kill:
    cancel: scancel
    requeue: scontrol requeuehold
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=4 RealMemory=8000
    PartitionName=low Nodes=ALL Default=YES
    Licenses=abaqus:10
    Epilog=/etc/slurm/epilog
    # A job counts as starting for this long.
    MessageTimeout=90
  releasable.conf: |
    LicenseName=abaqus Server=None
  /etc/slurm/epilog: |
    #!/bin/sh
    mv /var/spool/slurmd/n1/hidden/* /var/spool/slurmd/n1 || true
steps:
  - sbatch: -J first -L abaqus:10
  - expect: {first: running}
  - sbatch: -J second -L abaqus:10
  - run: cd /var/spool/slurmd/n1 && mkdir hidden && mv n1_* hidden
    host: n1
  - run: <kill> <first>
  - expect:
      first: {processes: none}
      second: running
      log: "JobId=<first> was killed as it started"

  # One that reports the kill's signal is not waited for.
  - sbatch: -J third -L abaqus:10
  - run: scancel <second>
  - expect: {third: running, log: {lacks: "JobId=<second> was killed as it started"}}
