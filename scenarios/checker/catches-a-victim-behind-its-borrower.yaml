version: 1
name: the checker catches a victim that waits for an equal that started on its tokens
description: The plugin would not let such a job start, so it starts with a rank that it then loses.
breaks: stranded
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=4
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
  releasable.conf: |
    LicenseName=abaqus Server=None
steps:
  - sbatch: -J low -L abaqus:10
  - expect: {low: running}
  - sbatch: -J urgent -p urgent -L abaqus:1
  - expect: {urgent: running, low: suspended}
    for: 1
  - sbatch: -J filler -p urgent -L abaqus:2
  - expect: {filler: running}
  - finish: urgent
  - run: scontrol update PartitionName=urgent PriorityTier=1
  - expect: {low: running}
    within: 120
