version: 1
name: a job whose launch died with its slurmd is requeued, and does not keep its tokens from an urgent job
description: >
  Slurm shows such a job as RUNNING, though it has no process that could ever confirm a stop.
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=4 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
    Prolog=/etc/slurm/prolog
  releasable.conf: |
    LicenseName=abaqus Server=None
  /etc/slurm/prolog: |
    #!/bin/sh
    exec /usr/local/bin/gate prolog
steps:
  - close: prolog
  - sbatch: -J low -L abaqus:10
  - expect: {gates: {prolog: 1}}
  - restart: n1
    signal: KILL
  - open: prolog
  - sbatch: -J urgent -p urgent -L abaqus:10
  - expect: {urgent: running, low: {is: pending, restarts: 1}, events: [warning low]}
    within: 60

  - finish: urgent
  - expect: {low: running}
