version: 1
name: a victim waits while the pool is too small for it, and resumes as soon as it has grown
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
  - sbatch: -J urgent -p urgent -L abaqus:4
  - expect: {urgent: running, low: suspended}

  - {edit: slurm.conf, replace: "abaqus:10", with: "abaqus:14"}
  - reconfigure: slurmctld
  - expect: {urgent: running, low: running, used: {abaqus: 14}, total: {abaqus: 14}}

  - sbatch: -J second -p urgent -L abaqus:2
  - expect: {second: running, low: suspended}
  - {edit: slurm.conf, replace: "abaqus:14", with: "abaqus:8"}
  - reconfigure: slurmctld
  - expect: {low: suspended, used: {abaqus: 6}, total: {abaqus: 8}}
  - finish: [urgent, second]
  - expect: {low: {is: suspended, phase: WAITING}, used: {abaqus: 0}}
    for: 2

  - {edit: slurm.conf, replace: "abaqus:8", with: "abaqus:10"}
  - reconfigure: slurmctld
  - expect:
      low: {is: running, holds: {abaqus: 10}, lost-work: 0}
      used: {abaqus: 10}
      log: {lacks: ["error: releasable", underflow]}
