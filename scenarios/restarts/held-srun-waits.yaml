version: 1
name: an srun that is held stays held through a restart, and starts its task afterwards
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
  - spawn: srun -J urgent -p urgent -L abaqus:10 solver
  - expect: {urgent: held, gates: {drain: 1}}
  - restart: slurmctld
  - expect: {urgent: held, low: suspended, gates: {drain: 2}}
    for: 3

  - open: drain
  - expect: {urgent: {is: running, holds: {abaqus: 10}}, low: suspended}
  - finish: urgent
  - exits: 0
  - expect:
      low: {is: running, lost-work: 0}
      log: {lacks: ["error: releasable", underflow, ping_count]}
