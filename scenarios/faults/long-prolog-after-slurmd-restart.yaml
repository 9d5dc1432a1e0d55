version: 1
name: a job that cannot be requeued is not taken for lost in a long Prolog, just after its slurmd restarted
description: >
  The launch reaches the new slurmd, but it could as well have died with the old one.
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=4 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
    Prolog=/etc/slurm/prolog
    BatchStartTimeout=2
  releasable.conf: |
    LicenseName=abaqus Server=None
  /etc/slurm/prolog: |
    #!/bin/sh
    exec /usr/local/bin/gate prolog
steps:
  - close: prolog
  - stop: n1
  - sbatch: -J low -L abaqus:10 --no-requeue
  - expect: {low: {state: RUNNING}}
  - start: n1
  - expect: {gates: {prolog: 1}}
  - sbatch: -J urgent -p urgent -L abaqus:10
  - expect: {urgent: held, low: {state: SUSPENDED}}
    for: 16
  - run: scancel <urgent>
  - open: prolog
  - expect: {low: {is: running, restarts: 0}}
