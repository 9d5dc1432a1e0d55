version: 1
name: fifty urgent jobs that end at once never leave the victim stopped
variants:
  tokens: [license, gres]
  cores: {own: 1, shared: 4}
except:
  - {tokens: license, cores: shared}
  - {tokens: gres, cores: own}
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=4 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
    PreemptParameters=suspend_grace_time=0
  releasable.conf: |
    LicenseName=abaqus Server=None
steps:
  - sbatch: -J low -n <cores> -L abaqus:10
  - expect: {low: running}
  - repeat: 50
    steps:
      - sbatch: -J urgent -p urgent -n <cores> -L abaqus:10 --wrap true
      - expect: {urgent: completed}
  - expect:
      low: {is: running, phase: RUNNING, holds: {abaqus: 10}, lost-work: 0}
      used: {abaqus: 10}
      events: [{event: end, state: COMPLETED, times: 50}, {event: rollback, times: 0}]
      log: {lacks: ["error: releasable", underflow]}
    for: 3
