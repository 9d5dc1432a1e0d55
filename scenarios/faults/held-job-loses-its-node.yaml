version: 1
name: the victim resumes when the held job's node goes down, and that job runs when it is back
cluster:
  slurm.conf: |
    NodeName=n[1-2] CPUs=4 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
  releasable.conf: |
    LicenseName=abaqus Server=None PostSuspend="/usr/local/bin/gate drain"
steps:
  - sbatch: -J low -w n1 -L abaqus:10
  - expect: {low: running}
  - close: drain
  - sbatch: -J urgent -p urgent -w n2 -L abaqus:10
  - expect: {urgent: held, gates: {drain: 1}}

  - node-down: n2
  - open: drain
  - expect:
      urgent: {is: pending, reason: {lacks: [Cleaning, Held]}}
      low: running
      used: {abaqus: 10}

  - node-up: n2
  - expect: {urgent: running, low: suspended, used: {abaqus: 10}}
  - finish: urgent
  - expect:
      low: {is: running, lost-work: 0}
      log: {lacks: ["error: releasable", underflow]}
