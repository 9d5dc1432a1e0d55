version: 1
name: with youngest_first the job that started last is suspended, though an older one fits better
variants:
  tokens: [license, gres]
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=8 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
    PreemptParameters=youngest_first
  releasable.conf: |
    LicenseName=abaqus Server=None
steps:
  - sbatch: -J young --hold -L abaqus:6
  - sbatch: -J old -L abaqus:4
  - expect: {old: {work: at least 1.5}}
  - run: scontrol release <young>
  - expect: {young: running}

  - sbatch: -J urgent -p urgent -L abaqus:4
  - expect: {urgent: running, young: suspended, old: {is: running, stops: 0}}
