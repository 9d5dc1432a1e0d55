version: 1
name: a suspended job keeps its GPU and its other license
variants:
  tokens: [license, gres]
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=4 RealMemory=8000 Gres=gpu:1
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10,matlab:1
    GresTypes=gpu
  releasable.conf: |
    LicenseName=abaqus Server=None
  # Under ConstrainDevices only a job that has the GRES can open these.
  gres.conf: |
    NodeName=n1 Name=gpu File=/dev/full
steps:
  - sbatch: -J low -L abaqus:10,matlab:1 --gres=gpu:1
  - expect: {low: running}
  - sbatch: -J urgent -p urgent -L abaqus:10
  - expect: {urgent: running, low: suspended}

  - sbatch: -J wants-gpu -p urgent --gres=gpu:1
  - sbatch: -J wants-matlab -p urgent -L matlab:1
  - expect:
      wants-gpu: pending
      wants-matlab: pending
      used: {abaqus: 10, gpu: 1, matlab: 1}
    for: 4

  - finish: [urgent, low]
  - expect: {low: completed, wants-gpu: running, wants-matlab: running}
