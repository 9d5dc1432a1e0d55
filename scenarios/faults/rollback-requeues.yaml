version: 1
name: at ReleaseTimeout the victim resumes, and the urgent job tries again after a back-off
variants:
  tokens: [license, gres]
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=4 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
  releasable.conf: |
    LicenseName=abaqus Server=None ReleaseTimeout=8 PostSuspend="/usr/local/bin/gate drain"
steps:
  - sbatch: -J low -L abaqus:10
  - expect: {low: running}
  - close: drain
  - sbatch: -J urgent -p urgent -L abaqus:10
  - expect: {events: [{event: rollback, job: urgent, action: requeue}]}
  - open: drain
  - expect:
      low: {is: running, stops: 1}
      urgent: {is: pending, phase: PENDING, record: {cause: backoff, rollbacks: 1}}
      used: {abaqus: 10}

  - reconfigure: slurmctld
  - expect: {low: {is: running, stops: 1}, urgent: {is: pending, record: {rollbacks: 1}}}
    for: 4
  - expect: {urgent: {is: running, wait: at least 38}, low: suspended}
    when: {tokens: license}
    within: 45

  # The back-off forbids preemption, not a start on free tokens.
  - finish: low
    when: {tokens: gres}
  - expect:
      urgent: {is: running, restarts: 1}
      events: [{event: rollback, times: 1}]
