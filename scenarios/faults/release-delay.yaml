version: 1
name: ReleaseDelay keeps the tokens from everyone for a while after the stop
variants:
  tokens: [license, gres]
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=4 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
  releasable.conf: |
    LicenseName=abaqus Server=None ReleaseDelay=4
steps:
  - sbatch: -J low -L abaqus:10
    script: exec solver --delay 3
  - expect: {low: running}
  - sbatch: -J urgent -p urgent -L abaqus:6
  - sbatch: -J third -L abaqus:4
  - expect: {urgent: held, third: pending, low: {is: suspended, phase: DRAINING}}
  - expect:
      urgent: running
      third: running
      server: {refusals: 0}
      events: [release low, {event: launch, job: urgent, held_seconds: at least 4}]
      log: {lacks: ["error: releasable", underflow]}
