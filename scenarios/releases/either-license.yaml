version: 1
name: of a request for one license or another, what was granted moves
requires: [slurm-25.05]
variants:
  choice:
    first: {granted: abaqus, other: fluent}
    second: {granted: fluent, other: abaqus}
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=4 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10,fluent:10
  releasable.conf: |
    LicenseName=abaqus,fluent Server=None
steps:
  - sbatch: -J blocker -p urgent -L <choice.other>:10
  - expect: {blocker: running}
  - sbatch: -J low -L 'abaqus:10|fluent:10'
  - expect:
      low: {is: running, fields: {LicensesAlloc: "<choice.granted>:10"}}
  - finish: blocker
  - expect: {blocker: completed}

  - sbatch: -J urgent -p urgent -L <choice.granted>:10
  - &lent
    expect:
      urgent: running
      low: {is: suspended, phase: [RELEASED, WAITING]}
      events:
        - {event: release, job: low, resource: <choice.granted>, count: 10, times: 1}
        - {event: release, job: low, resource: <choice.other>, times: 0}
  # The other license is free, but it is not the one that the solver has to have back.
  - restart: slurmctld
  - *lent
  - expect: {low: suspended}
    for: 3

  - finish: urgent
  - expect: {low: running, used: {abaqus: 10, fluent: 0}}
    when: {choice: first}
  - expect: {low: running, used: {abaqus: 0, fluent: 10}}
    when: {choice: second}
