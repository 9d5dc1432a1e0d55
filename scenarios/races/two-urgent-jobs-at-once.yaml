version: 1
name: two urgent jobs that arrive together count each victim once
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
  - sbatch: -J left -L abaqus:5
  - sbatch: -J right -L abaqus:5
  - expect: {left: running, right: running}

  # Opening the partition puts them into one pass of the scheduler.
  - run: scontrol update PartitionName=urgent State=DOWN
  - sbatch: -J first -p urgent -L abaqus:4
  - sbatch: -J second -p urgent -L abaqus:4
  - sbatch: -J too-many -p urgent -L abaqus:4
  - run: scontrol update PartitionName=urgent State=UP
  - expect:
      first: running
      second: running
      too-many: pending
      left: {is: suspended, record: {suspends: 1}}
      right: {is: suspended, record: {suspends: 1}}
      used: {abaqus: 8}
      events: [{event: drain, times: 2}]
  - run: scancel <too-many>
  - finish: [first, second]
  - expect: {left: running, right: running, used: {abaqus: 10}}

  # One victim has enough for both of these.
  - run: scontrol update PartitionName=urgent State=DOWN
  - sbatch: -J third -p urgent -L abaqus:3
  - sbatch: -J fourth -p urgent -L abaqus:2
  - run: scontrol update PartitionName=urgent State=UP
  - expect:
      third: running
      fourth: running
      used: {abaqus: 10}
      events: [{event: drain, times: 3}]
      log: {lacks: ["error: releasable", underflow]}
