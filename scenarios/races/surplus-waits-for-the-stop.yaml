version: 1
name: tokens that the urgent job does not need are nobody's until the victim has stopped
variants:
  tokens: [license, gres]
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=4 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
    PreemptParameters=suspend_grace_time=5
  releasable.conf: |
    LicenseName=abaqus Server=None
steps:
  - sbatch: -J low -L abaqus:10
    script: trap '' TSTP; echo ready; exec sleep 600
  - expect: {low: {is: running, output: ready}}
  - sbatch: -J third -L abaqus:6
  - sbatch: -J urgent -p urgent -L abaqus:4
  - expect:
      low: {state: SUSPENDED, phase: DRAINING, processes: running}
      urgent: held
      third: {is: pending, record: {cause: claimed}}

  - expect:
      low: suspended
      urgent: running
      third: running
      events: [release low, start third]
  - finish: [urgent, third]
  - expect:
      low: running
      used: {abaqus: 10}
      log: {lacks: ["error: releasable", underflow]}
