version: 1
name: each task of an array is a victim or a preemptor of its own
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
  - sbatch: -J low --array=1-2 -L abaqus:5
  - expect: {low: {is: running, count: 2}}
  - sbatch: -J one -p urgent -L abaqus:5
  - expect: {one: running, low: {is: suspended, count: 1}}
  - expect: {low: {is: running, stops: 0, count: 1}, used: {abaqus: 10}}
  - finish: one
  - expect: {low: {is: running, count: 2}}

  - sbatch: -J urgent -p urgent --array=1-3 -L abaqus:5
  - expect:
      urgent_1: running
      urgent_2: running
      urgent_3: pending
      low: {is: suspended, phase: RELEASED, record: {for: urgent}, count: 2}
      used: {abaqus: 10}
  - finish: urgent_1
  - expect: {urgent_3: running, low: {is: suspended, count: 2}, used: {abaqus: 10}}
  - finish: [urgent_2, urgent_3]
  - expect:
      urgent: {is: completed, count: 3}
      low: {is: running, lost-work: 0, count: 2}
      used: {abaqus: 10}
      log: {lacks: ["error: releasable", underflow]}
