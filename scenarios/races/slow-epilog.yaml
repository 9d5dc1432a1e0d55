version: 1
name: tokens come back once, and only when a slow Epilog has ended
variants:
  tokens: [license, gres]
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=4 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
    Epilog=/etc/slurm/epilog
  releasable.conf: |
    LicenseName=abaqus Server=None
  /etc/slurm/epilog: |
    #!/bin/sh
    exec /usr/local/bin/gate epilog
steps:
  - sbatch: -J low -L abaqus:10
  - expect: {low: running}
  - sbatch: -J urgent -p urgent -L abaqus:10
  - expect: {urgent: running}
  - close: epilog
  - finish: urgent
  - expect: {urgent: {state: COMPLETING}, low: suspended}
    for: 3
  - open: epilog
  - expect: {urgent: completed, low: running, used: {abaqus: 10}}

  - sbatch: -J second -p urgent -L abaqus:10
  - expect: {second: running, low: suspended}
  - sbatch: -J third -L abaqus:1
  - close: epilog
  - run: scancel <low>
  - expect: {low: {state: COMPLETING}, used: {abaqus: 10}, gates: {epilog: 2}}
  - open: epilog
  - expect: {low: cancelled, second: running, third: pending, used: {abaqus: 10}}
    for: 2
  - finish: second
  - expect:
      third: running
      used: {abaqus: 1}
      log: {lacks: ["error: releasable", underflow]}
