version: 1
name: an urgent job whose start a crash has lost starts again, and never beside its victim
description: >
  The job file is put back as it was, so the SIGKILL comes before the next save however slow the
  machine is.
variants:
  tokens: [license, gres]
  reached: [DRAINING, RELEASED]
except:
  - {tokens: license, reached: DRAINING}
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
  - run: scontrol update PartitionName=urgent State=DOWN
  - sbatch: -J urgent -p urgent -L abaqus:10
  - save: slurmctld
  - run: cp -p /var/spool/slurmctld/job_state saved

  - close: drain
  - run: scontrol update PartitionName=urgent State=UP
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
      urgent: {state: RUNNING, processes: running, holds: {abaqus: 10}}
      low: {is: suspended, phase: [RELEASED, WAITING]}
      used: {abaqus: 10}
      # Low is found stopped, or is preempted anew if its node is slow to say so.
      events: [{event: load}, {event: load}, drain low, release low]
  - finish: urgent
  - expect:
      urgent: completed
      low: {is: running, holds: {abaqus: 10}, lost-work: 0}
      log: {lacks: ["error: releasable", underflow, ping_count]}
