version: 1
name: counts stay exact when the urgent job or its victim is cancelled
variants:
  tokens: [license, gres]
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=4 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
  releasable.conf: |
    LicenseName=abaqus Server=None
steps:
  - sbatch: -J low -L abaqus:10
  - expect: {low: running}

  - sbatch: -J urgent -p urgent -L abaqus:10
  - expect: {urgent: running, low: suspended}
  - run: scancel <urgent>
  - expect: {urgent: cancelled, low: running, used: {abaqus: 10}}

  - sbatch: -J second -p urgent -L abaqus:10
  - expect: {second: running, low: suspended}
  - run: scancel <low>
  - sbatch: -J third -L abaqus:1
  - expect: {low: cancelled, second: running, third: pending, used: {abaqus: 10}}
    for: 3

  - finish: second
  - expect: {third: running, used: {abaqus: 1}}
