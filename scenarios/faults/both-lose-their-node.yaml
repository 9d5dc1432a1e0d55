version: 1
name: the urgent job and its victim both start again when the node that they share comes back
variants:
  tokens: [gres]
  phase: [DRAINING, RELEASED]
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=4 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
  releasable.conf: |
    LicenseName=abaqus Server=None PostSuspend="/usr/local/bin/gate drain"
steps:
  - sbatch: -J low -L abaqus:10
  - expect: {low: running}
  - close: drain
    when: {phase: DRAINING}
  - sbatch: -J urgent -p urgent -L abaqus:6
  - expect: {urgent: [held, running], low: {is: suspended, phase: <phase>}}

  - node-down: n1
  - expect: {low: pending, urgent: pending, used: {abaqus: 0}}
  - open: drain
  - node-up: n1
  - expect: {urgent: running, low: [pending, suspended], used: {abaqus: 6}}
  - finish: urgent
  - expect:
      low: {is: running, restarts: 1}
      used: {abaqus: 10}
      log: {lacks: ["error: releasable", underflow]}
