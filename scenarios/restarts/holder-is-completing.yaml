version: 1
name: counts stay exact through a restart while a victim or a borrower is in its Epilog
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
  - sbatch: -J doomed -L abaqus:5
  - sbatch: -J low -L abaqus:5
  - expect: {doomed: running, low: running}
  - sbatch: -J urgent -p urgent -L abaqus:7
  - expect: {urgent: running, doomed: suspended, low: suspended}
  - sbatch: -J small -p urgent -L abaqus:3
  - expect: {small: running}

  - close: epilog
  - run: scancel <doomed>
  - expect: {doomed: {state: COMPLETING}, gates: {epilog: 1}}
  - restart: slurmctld
  - expect: {doomed: {state: COMPLETING}, low: suspended, used: {abaqus: 10}}
  - open: epilog
  - expect: {doomed: cancelled, low: suspended, used: {abaqus: 10}}
    for: 1

  - close: epilog
  - finish: urgent
  - expect: {urgent: {state: COMPLETING}, gates: {epilog: 2}}
  - restart: slurmctld
  - expect: {urgent: {state: COMPLETING}, low: suspended}
    for: 3
  - open: epilog
  - expect:
      urgent: completed
      small: running
      low: running
      used: {abaqus: 8}
      log: {lacks: ["error: releasable", underflow, ping_count]}
    for: 1
