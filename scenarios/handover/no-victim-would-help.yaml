version: 1
name: a job waits, and suspends nobody, when those it outranks hold too few tokens
variants:
  tokens: [license, gres]
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=4 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
  releasable.conf: |
    LicenseName=abaqus Server=None
steps:
  - sbatch: -J low -L abaqus:4
  - sbatch: -J peer -p urgent -L abaqus:6
  - expect: {low: running, peer: running}

  - sbatch: -J greedy -p urgent -L abaqus:5
  - sbatch: -J equal -L abaqus:4
  - expect:
      greedy: {is: pending, reason: Licenses}
      equal: {is: pending, reason: Licenses}
    when: {tokens: license}
  - expect:
      greedy: {is: pending, reason: Resources}
    when: {tokens: gres}
  - expect:
      greedy: pending
      equal: pending
      low: {is: running, stops: 0}
      peer: {is: running, stops: 0}
    for: 3

  - finish: peer
  - expect: {greedy: running, low: {is: running, stops: 0}}
