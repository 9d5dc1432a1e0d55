version: 1
name: a license is borrowed from a job on another node
cluster:
  slurm.conf: |
    NodeName=n[1-2] CPUs=4 RealMemory=8000
    PartitionName=low Nodes=n1 PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    PartitionName=apart Nodes=n2 PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
  releasable.conf: |
    LicenseName=abaqus Server=None
steps:
  - sbatch: -J low -L abaqus:10
  - expect: {low: {is: running, nodes: n1}}

  # In a partition that shares the victim's node, but on the other node.
  - sbatch: -J urgent -p urgent -w n2 -L abaqus:10
  - expect: {urgent: {is: running, nodes: n2}, low: suspended}
  - finish: urgent
  - expect: {urgent: completed, low: running}

  # In a partition that shares no node with the victim's.
  - sbatch: -J apart -p apart -L abaqus:10
  - expect: {apart: {is: running, nodes: n2}, low: suspended}
  - finish: apart
  - expect: {low: running}

  - finish: low
  - expect:
      low: {is: completed, lost-work: 0, stops: 2}
