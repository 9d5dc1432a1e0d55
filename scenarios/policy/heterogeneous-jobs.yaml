version: 1
name: a heterogeneous job is never a victim and never takes tokens
variants:
  tokens: [license, gres]
cluster:
  slurm.conf: |
    NodeName=n[1-2] CPUs=8 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
  releasable.conf: |
    LicenseName=abaqus Server=None
steps:
  - sbatch: "-J het -w n1 -L abaqus:6 : -w n2"
    script: solver --tokens abaqus:6
  - sbatch: -J low -w n1 -L abaqus:4
  - expect: {het: running, low: running}

  - sbatch: -J too-large -p urgent -L abaqus:6
  - sbatch: "-J urgent-het -p urgent -w n1 -L abaqus:4 : -p urgent -w n2"
    script: solver --tokens abaqus:4
  - expect: {too-large: pending, urgent-het: pending, het: {stops: 0}, low: {stops: 0}}
    for: 4
  - run: scancel <too-large> <urgent-het>

  - sbatch: -J urgent -p urgent -L abaqus:4
  - expect: {urgent: running, low: suspended, het: {is: running, stops: 0}}
