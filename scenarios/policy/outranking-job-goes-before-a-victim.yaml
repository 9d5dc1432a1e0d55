version: 1
name: a waiting victim's claim does not keep tokens from a job that outranks it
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
  - sbatch: -J low -L abaqus:10
  - expect: {low: running}
  - sbatch: -J first -p urgent -L abaqus:10
  - expect: {first: running}
  - sbatch: -J second -p urgent -L abaqus:10
  # The scheduler must have seen it.
  - expect: {second: {is: pending, phase: PENDING}}

  - finish: first
  - expect: {second: running, low: {is: suspended, stops: 1, record: {suspends: 1}}}
  - finish: second
  - expect: {low: running}
