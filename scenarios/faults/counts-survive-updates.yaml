version: 1
name: changes to partitions, debug flags and nodes leave a handover as it is, in each phase
variants:
  tokens: [license, gres]
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=4 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
    MaxNodeCount=4
  releasable.conf: |
    LicenseName=abaqus Server=None PostSuspend="/usr/local/bin/gate drain" PreResume="/usr/local/bin/gate resume"
steps:
  - sbatch: -J low -L abaqus:10
  - expect: {low: running}
  - close: [drain, resume]
  - sbatch: -J urgent -p urgent -L abaqus:6
  - expect: {urgent: held, gates: {drain: 1}}
  - &updates
    run: |
      set -e
      scontrol update PartitionName=low MaxTime=600
      scontrol update PartitionName=low Nodes=ALL
      scontrol setdebugflags +Reservation
      scontrol setdebugflags -Reservation
      scontrol create NodeName=extra CPUs=4 State=FUTURE
      scontrol delete NodeName=extra
  - expect: {urgent: held, low: {is: suspended, phase: DRAINING}, used: {abaqus: 6}}
    for: 1

  - open: drain
  - sbatch: -J second -p urgent -L abaqus:4
  - expect: {urgent: running, second: running}
  - *updates
  - expect: {urgent: running, low: {is: suspended, phase: RELEASED}, used: {abaqus: 10}}
    for: 1

  - finish: urgent
  - expect: {low: {phase: WAITING}}
  - *updates
  - expect: {low: {is: suspended, phase: WAITING}, used: {abaqus: 4}}
    for: 1

  - finish: second
  - expect: {gates: {resume: 1}}
  - *updates
  - expect: {low: {is: suspended, phase: REACQUIRING}, used: {abaqus: 10}}
    for: 1

  - open: resume
  - expect: {low: running}
  - *updates
  - expect:
      low: {is: running, stops: 1}
      used: {abaqus: 10}
      log: {lacks: ["error: releasable", underflow]}
