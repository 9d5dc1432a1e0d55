version: 1
name: a job that was saved as held, and then launched, is not launched twice after a crash
description: >
  The job file is put back as it was, so the SIGKILL comes before the next save however slow the
  machine is.
variants:
  tokens: [license, gres]
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=4 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
  releasable.conf: |
    LicenseName=abaqus Server=None PostSuspend="/usr/local/bin/gate drain"
steps:
  - sbatch: -J low -L abaqus:10
  - expect: {low: running}
  - close: drain
  - sbatch: -J urgent -p urgent -L abaqus:10
    script: echo launched >> launches; exec solver
  - expect: {urgent: held, gates: {drain: 1}}
  - save: slurmctld
  - run: cp -p /var/spool/slurmctld/job_state saved

  - open: drain
  - expect: {urgent: running}
  - kill: slurmctld
  - run: cp -p saved /var/spool/slurmctld/job_state
  - start: slurmctld

  - expect:
      urgent: {is: running, phase: RUNNING}
      low: {is: suspended, phase: RELEASED}
      used: {abaqus: 10}
      events: [{event: rebuild, job: urgent, phase: HOLDING}]
    for: 2
  - finish: urgent
  - expect:
      urgent: {is: completed, restarts: 0, lost-work: 0}
      file: {path: launches, equals: launched}
      low: {is: running, stops: 1, lost-work: 0}
      log: {lacks: ["error: releasable", underflow, ping_count]}
