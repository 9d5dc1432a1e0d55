version: 1
name: holders keep their tokens between time slices, and an urgent job can still take them
variants:
  tokens: [license, gres]
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=4 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND OverSubscribe=FORCE:2 Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF OverSubscribe=FORCE:1
    Licenses=abaqus:10
    SchedulerTimeSlice=5
  releasable.conf: |
    LicenseName=abaqus Server=None
steps:
  - sbatch: -J first -n 4 -L abaqus:5
  - expect: {first: running}
  - sbatch: -J second -n 4 -L abaqus:5
  - expect:
      first: suspended
      second: running
      used: {abaqus: 10}
      events: [{event: drain, times: 0}]

  - sbatch: -J urgent -p urgent -L abaqus:10
  - expect:
      urgent: running
      first: {is: suspended, phase: RELEASED}
      second: {is: suspended, phase: RELEASED}
      used: {abaqus: 10}
    for: 6

  - finish: urgent
  - expect: {first: running, second: suspended, used: {abaqus: 10}}
  - finish: [first, second]
  - expect:
      first: {is: completed, lost-work: 0}
      second: {is: completed, lost-work: 0}
      used: {abaqus: 0}
      log: {lacks: ["error: releasable", underflow]}
