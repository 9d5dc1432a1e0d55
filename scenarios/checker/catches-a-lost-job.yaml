version: 1
name: the checker catches a job that ends badly after a handover
description: >
  The plugin loses no job, so the steps do, while slurmctld's log cannot show that they asked for it.
breaks: lost
variants:
  loss: [timeout, cancel, step]
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=4
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
  releasable.conf: |
    LicenseName=abaqus Server=None PostSuspend="/usr/local/bin/gate drain"
steps:
  - run: scontrol create reservation ReservationName=course StartTime=now Duration=1-0 Users=alice Nodes=n1
  - sbatch: -J low --reservation=course -t 60 -L abaqus:10
    script: |
      solver
      echo "srun: error: Task launch for StepId=1.0 failed on node n1: Job credential expired" >&2
      exit 1
  - expect: {low: running}
  - close: drain
  - sbatch: -J urgent -p urgent --reservation=course -t 5 -L abaqus:10
  - expect: {urgent: held, low: suspended}
  - run: |
      scontrol setdebug error && scancel <urgent> && scontrol setdebug verbose
      echo "job_signal: 9 of running JobId=<urgent> successful" >> /var/log/slurm/slurmctld-ctl.log
    when: {loss: cancel}
  - open: drain
  - finish: urgent
  - expect: {urgent: ended, low: running}
  - finish: low
    when: {loss: step}
  - expect: {low: failed}
    when: {loss: step}
  - run: |
      scontrol setdebug error && scontrol update ReservationName=course EndTime=now+1 &&
        scontrol setdebug verbose
    when: {loss: timeout}
  - expect: {low: timeout}
    within: 90
    when: {loss: timeout}
