version: 1
name: a requeued job that is kept completing for a reconfigure runs again when the reconfigure fails
description: >
  If the new slurmctld cannot start, the old one goes on, and has to finish the job itself. Only a slurmctld
  that has forked into the background does so, which is why the scenario starts its own.
requires: [hosts]
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=4 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    Licenses=abaqus:10
    PriorityType=priority/basic
  releasable.conf: |
    LicenseName=abaqus Server=None
  /usr/local/bin/await-state: |
    #!/bin/sh
    until squeue -h -t all -j "$1" -o %T | grep -qx "$2"; do sleep 0.2; done
steps:
  # From 25.11 Slurm charges every job twice after such a reconfigure, until the plugin recounts.
  - sbatch: -J first -L abaqus:4
  - expect: {first: running}
  - save: slurmctld
  - kill: slurmctld
  - run: slurmctld -L /shared/own.log </dev/null >/dev/null 2>&1 && await-state <first> RUNNING
  - edit: slurm.conf
    replace: priority/basic
    with: priority/missing
  - run: pkill -STOP -x slurmd
    host: n1
  - run: |
      until grep -q 'Saving all slurm state' /shared/own.log; do sleep 0.1; done
      sleep 1
      pkill -CONT -x slurmd
    host: n1
    background: true
  - run: scontrol requeue <first> && scontrol reconfigure
    status: any
  - run: await-state <first> PENDING && cat /shared/own.log
    output: reconfigure failed
  - run: scontrol update JobId=<first> StartTime=now && await-state <first> RUNNING
  - run: scontrol show lic
    output: Used=4

  - edit: slurm.conf
    replace: priority/missing
    with: priority/basic
  - run: scontrol shutdown slurmctld && while pgrep -x slurmctld; do sleep 0.2; done
  - start: slurmctld
  - expect: {first: {is: running, restarts: 1}, used: {abaqus: 4}}
