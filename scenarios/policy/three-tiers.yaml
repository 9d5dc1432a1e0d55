version: 1
name: tiers preempt in turn, and resume highest first
variants:
  tokens: [license, gres]
  cores: {own: -n 1, same: -n 8}
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=8 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=middle Nodes=ALL PriorityTier=2 PreemptMode=SUSPEND
    PartitionName=urgent Nodes=ALL PriorityTier=3 PreemptMode=OFF
    Licenses=abaqus:10
  releasable.conf: |
    LicenseName=abaqus Server=None
steps:
  - sbatch: -J low <cores> -L abaqus:10
  - expect: {low: running}
  - sbatch: -J middle -p middle <cores> -L abaqus:10
  - expect: {middle: running, low: suspended}
  - sbatch: -J urgent -p urgent <cores> -L abaqus:10
  - expect: {urgent: running, middle: suspended, low: suspended}

  - finish: urgent
  - expect: {middle: running, low: {is: suspended, stops: 1}}
    for: 1
  - finish: middle
  - expect:
      low: {is: running, stops: 1, lost-work: 0}
      events: [resume middle, end middle, resume low]
