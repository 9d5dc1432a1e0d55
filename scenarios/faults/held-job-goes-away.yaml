version: 1
name: the victim resumes when the held job is cancelled or requeued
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
  - sbatch: -J cancelled -p urgent -L abaqus:10
  - expect: {cancelled: held, gates: {drain: 1}}
  - run: scancel <cancelled>
  - open: drain
  - expect: {cancelled: cancelled, low: running, used: {abaqus: 10}}

  - close: drain
  - sbatch: -J requeued -p urgent -L abaqus:10
  - expect: {requeued: held, gates: {drain: 2}}
  - run: scontrol update PartitionName=urgent State=DOWN && scontrol requeue <requeued>
  - open: drain
  - expect:
      requeued: {is: pending, reason: {lacks: [Cleaning, Held]}}
      low: running
      used: {abaqus: 10}
      events: [{event: launch, times: 0}]

  - run: scontrol update PartitionName=urgent State=UP
  - expect: {requeued: running, low: suspended, used: {abaqus: 10}}
  - finish: requeued
  - expect:
      requeued: completed
      low: {is: running, lost-work: 0}
      log: {lacks: ["error: releasable", underflow]}
