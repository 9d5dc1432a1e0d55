version: 1
name: an urgent job that cannot be requeued is cancelled at ReleaseTimeout, and told why
variants:
  tokens: [license, gres]
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=4 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
  releasable.conf: |
    LicenseName=abaqus ReleaseTimeout=3 PostSuspend="/usr/local/bin/gate drain"
steps:
  - sbatch: -J low -L abaqus:10
  - expect: {low: running}
  - close: drain

  - sbatch: -J batch -p urgent --no-requeue -L abaqus:10
  - expect:
      batch: {is: cancelled, reason: "Cancelled: its tokens were not released"}
      low: running
      used: {abaqus: 10}

  # After a rollback its victim is spared for a while, so srun needs another.
  - finish: low
  - sbatch: -J next -L abaqus:10
  - expect: {low: {is: completed, lost-work: 0}, next: running}
  - run: srun -J live -p urgent -L abaqus:10 touch launched
    user: bob
    status: failure
    output: its tokens were not released
  - expect:
      live: cancelled
      next: {is: running, lost-work: 0}
      used: {abaqus: 10}
      file: {path: launched, exists: false}
      events: [{event: rollback, action: cancel, times: 2}, {event: launch, times: 0}]
