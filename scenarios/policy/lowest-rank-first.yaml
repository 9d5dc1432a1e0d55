version: 1
name: victims come from the lowest rank, and none that a higher one makes needless is kept
variants:
  tokens: [license, gres]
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
  - sbatch: -J two -L abaqus:2
  - sbatch: -J three -L abaqus:3
  - expect: {two: running, three: running}
  - sbatch: -J five -p middle -L abaqus:5
  - expect: &all-run {two: running, three: running, five: running}

  - sbatch: -J needs-five -p urgent -L abaqus:5
  - expect: {needs-five: running, two: suspended, three: suspended, five: {is: running, stops: 0}}
  - finish: needs-five
  - expect: *all-run

  - sbatch: -J needs-seven -p urgent -L abaqus:7
  - expect: {needs-seven: running, five: suspended, two: suspended, three: {is: running, stops: 1}}
