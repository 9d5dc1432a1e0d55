version: 1
name: the checker catches a solver that keeps its checkout while suspended
breaks: over-granted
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
    script: solver --lets-go never
  - expect: {low: running}
  - sbatch: -J urgent -p urgent -L abaqus:10
  - expect: {urgent: running}
