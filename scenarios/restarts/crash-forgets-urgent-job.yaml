version: 1
name: a victim resumes when a crash loses the urgent job that it was stopped for
description: >
  The job file is put back as it was, so the SIGKILL comes before the next save however slow the
  machine is.
variants:
  tokens: [license, gres]
  reached: [DRAINING, RELEASED]
except:
  - {tokens: gres, reached: DRAINING}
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
  - save: slurmctld
  - run: cp -p /var/spool/slurmctld/job_state saved

  - close: drain
  - sbatch: -J urgent -p urgent -L abaqus:10
  - expect: {urgent: held, low: suspended, gates: {drain: 1}}
  - open: drain
    when: {reached: RELEASED}
  - expect: {urgent: running}
    when: {reached: RELEASED}
  - kill: slurmctld
  - run: cp -p saved /var/spool/slurmctld/job_state
  - open: drain
  - start: slurmctld

  - expect:
      urgent: {processes: none}
      low: {is: running, holds: {abaqus: 10}, stops: 1, lost-work: 0}
      used: {abaqus: 10}
      gates: {resume: 1}
      events: [{event: drain, job: low, cause: recovered}, resume low]
      log: {lacks: ["error: releasable", underflow, ping_count]}
