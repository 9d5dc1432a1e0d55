version: 1
name: a victim gets its tokens back once, after the resource has stopped being releasable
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
  - sbatch: -J urgent -p urgent -L abaqus:6
  - expect: {urgent: running, low: suspended}

  - {edit: releasable.conf, text: "Mode=Enforce"}
  - reconfigure: slurmctld
  - expect: {urgent: running, low: suspended, used: {abaqus: 6}}
    for: 2
  - finish: urgent
  - expect: {low: {is: running, lost-work: 0}, used: {abaqus: 10}}

  - sbatch: -J second -p urgent -L abaqus:6
  - expect:
      second: pending
      low: {is: running, stops: 1}
      log: {lacks: ["error: releasable", underflow]}
    for: 3
