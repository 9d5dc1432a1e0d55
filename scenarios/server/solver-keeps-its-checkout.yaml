version: 1
name: a victim that keeps its checkout goes on, and another is tried
variants:
  tokens: [license, gres]
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=8 RealMemory=8000
    PartitionName=lowest Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND
    PartitionName=low Nodes=ALL PriorityTier=2 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=3 PreemptMode=OFF
    Licenses=abaqus:20
  releasable.conf: |
    LicenseName=abaqus Server=27000@ctl PollInterval=1 ReleaseTimeout=20
steps:
  - sbatch: -J keeper -p lowest -L abaqus:10
    script: exec solver --lets-go never
  - expect: {keeper: running, events: {event: use, job: keeper, checked_out: 10}}
  - sbatch: -J low -L abaqus:10
    user: bob
  - expect: {low: running}
  - sbatch: -J urgent -p urgent -L abaqus:10
    script: exec solver --when-refused die
  - expect: {urgent: held, keeper: {is: suspended, phase: DRAINING}}
  - expect:
      urgent: {is: running, holds: {abaqus: 10}}
      low: suspended
      keeper: {is: running, stops: 1, lost-work: 0}
      events:
        - {event: rollback, job: urgent, cause: server}
        - {event: drain, job: low, other: urgent}
        - {event: rollback, times: 1}
        - {event: warning, job: keeper, times: 1}
    within: 100
  - finish: urgent
  - expect: {low: {is: running, lost-work: 0}}
