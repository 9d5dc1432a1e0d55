version: 1
name: a victim that waits, or is taking its tokens back, resumes after a crash loses a job's end
description: >
  The job file is put back as it was, so the SIGKILL comes before the next save however slow the
  machine is. Slurm then takes the urgent job for a lost one.
variants:
  reached: [WAITING, REACQUIRING]
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=4 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
  releasable.conf: |
    LicenseName=abaqus Server=None PostSuspend="/usr/local/bin/gate drain" PreResume="/usr/local/bin/gate resume"
steps:
  - sbatch: -J low -L abaqus:10
  - expect: {low: running}
  - close: resume
  - sbatch: -J urgent -p urgent --no-requeue -L abaqus:6
  - sbatch: -J second -p urgent --no-requeue -L abaqus:4
  - expect: {urgent: running, second: running, low: {phase: RELEASED}}
  - save: slurmctld
  - run: cp -p /var/spool/slurmctld/job_state saved

  - finish: urgent
  - finish: second
    when: {reached: REACQUIRING}
  - expect: {urgent: completed, low: {phase: <reached>}}
  - kill: slurmctld
  - run: cp -p saved /var/spool/slurmctld/job_state
  - start: slurmctld

  - expect:
      urgent: ended
      low: {is: suspended, phase: <reached>}
      events: [{event: rebuild, job: low, phase: RELEASED}]
  - finish: second
  - open: resume
  - expect:
      low: {is: running, stops: 1, lost-work: 0}
      used: {abaqus: 10}
      log: {lacks: ["error: releasable", underflow, ping_count]}
