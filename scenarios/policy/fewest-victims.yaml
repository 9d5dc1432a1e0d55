version: 1
name: of holders of 2, 3 and 5 tokens, only those that are needed are suspended
variants:
  tokens: [license, gres]
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=8 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
  releasable.conf: |
    LicenseName=abaqus Server=None
steps:
  - sbatch: -J two -L abaqus:2
  - sbatch: -J three -L abaqus:3
  - sbatch: -J five -L abaqus:5
  - expect: &all-run {two: running, three: running, five: running}

  - sbatch: -J needs-five -p urgent -L abaqus:5
  - expect: {needs-five: running, five: suspended, two: {stops: 0}, three: {stops: 0}}
  - finish: needs-five
  - expect: *all-run

  - sbatch: -J needs-three -p urgent -L abaqus:3
  - expect: {needs-three: running, three: suspended, two: {stops: 0}, five: {stops: 1}}
  - finish: needs-three
  - expect: *all-run

  - sbatch: -J needs-six -p urgent -L abaqus:6
  - expect: {needs-six: running, two: suspended, five: suspended, three: {is: running, stops: 1}}
