version: 1
name: the checker catches a job that is RUNNING to Slurm while its processes are stopped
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
    script: kill -STOP $$
  - expect: {low: {state: RUNNING, processes: stopped}}
