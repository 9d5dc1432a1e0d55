version: 1
name: a job whose Prolog outlasts BatchStartTimeout is not taken for lost after a restart
description: >
  Its node has no batch script for it, just as if its launch or its end had been lost.
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=4 RealMemory=8000
    PartitionName=low Nodes=ALL Default=YES
    Licenses=abaqus:10
    Prolog=/etc/slurm/prolog
    BatchStartTimeout=5
  releasable.conf: |
    LicenseName=abaqus Server=None
  /etc/slurm/prolog: |
    #!/bin/sh
    exec /usr/local/bin/gate prolog
steps:
  # Slurm's times are in seconds, and slurmd must have started before the job.
  - run: sleep 2
  - close: prolog
  - sbatch: -J slow -L abaqus:10 --no-requeue
  - expect: {gates: {prolog: 1}}
  - restart: slurmctld
  - expect: {slow: {state: RUNNING}}
    for: 22
  - open: prolog
  - expect: {slow: {is: running, restarts: 0}}
