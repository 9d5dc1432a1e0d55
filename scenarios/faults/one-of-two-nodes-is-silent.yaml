version: 1
name: a victim's tokens stay its own until every node has stopped it, through a restart too
cluster:
  slurm.conf: |
    NodeName=n[1-2] CPUs=4 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
  releasable.conf: |
    LicenseName=abaqus Server=None
steps:
  - sbatch: -J low -N 2 -L abaqus:10
    script: srun solver --tokens abaqus:5
  - expect: {low: {is: running, holds: {abaqus: 10}}}
  - stop: n2
  - sbatch: -J urgent -p urgent -w n1 -L abaqus:10
  - expect: &stuck
      urgent: {is: held, record: {cause: node}}
      low: {phase: DRAINING, holds: {abaqus: 5}}
  - reconfigure: slurmctld
  - expect: *stuck
    for: 3

  - start: n2
  - expect: {urgent: running, low: suspended}
  - finish: urgent
  - expect:
      low: {is: running, holds: {abaqus: 10}, lost-work: 0}
      log: {lacks: ["error: releasable", underflow]}
