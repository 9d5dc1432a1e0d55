version: 1
name: on stock cons_tres the urgent job waits, so the other scenarios can fail
variants:
  tokens: [license, gres]
cluster:
  slurm.conf: |
    NodeName=n[1-2] CPUs=4 RealMemory=8000
    PartitionName=low Nodes=n1 PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    PartitionName=apart Nodes=n2 PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
  releasable.conf: |
    LicenseName=abaqus Server=None
  select: stock
steps:
  - sbatch: -J low -n 2 -L abaqus:10
  - expect: {low: running}
  - sbatch: -J same-cores -p urgent -w n1 -n 4 -L abaqus:10
    script: solver --work 0.2
  - sbatch: -J free-cores -p urgent -w n1 -n 1 -L abaqus:10
    script: solver --work 0.2
  - sbatch: -J elsewhere -p apart -L abaqus:10
    script: solver --work 0.2
    when: {tokens: license}
  - expect: {same-cores: pending, free-cores: pending, low: {is: running, stops: 0}}
    for: 5
  - expect: {elsewhere: {is: pending, reason: Licenses}}
    when: {tokens: license}
  - finish: low
  - expect: {same-cores: completed}
