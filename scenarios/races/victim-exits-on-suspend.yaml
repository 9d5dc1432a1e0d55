version: 1
name: a victim that exits on the suspend signal returns its tokens once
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
    script: exec solver --exit-on-suspend
  - expect: {low: running}
  - sbatch: -J urgent -p urgent -L abaqus:6
  - expect: {urgent: running, low: completed, used: {abaqus: 6}}
  - sbatch: -J too-many -L abaqus:5
  - expect: {too-many: pending, used: {abaqus: 6}}
    for: 2

  - finish: urgent
  - expect:
      too-many: running
      low: {is: completed, reason: {lacks: Suspended}}
      used: {abaqus: 5}
      events: [{event: end, job: low, times: 1}, {event: reacquire, times: 0}]
      log: {lacks: ["error: releasable", underflow]}
