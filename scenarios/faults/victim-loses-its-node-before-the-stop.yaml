version: 1
name: the urgent job waits out DownNodeDelay when its victim's node dies without confirming the stop
description: >
  The controller cannot tell this node from one that is cut off, where the victim would run on.
cluster:
  slurm.conf: |
    NodeName=n[1-2] CPUs=4 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
    PreemptParameters=suspend_grace_time=120
  releasable.conf: |
    LicenseName=abaqus Server=None DownNodeDelay=8
steps:
  - sbatch: -J low -w n2 -L abaqus:10
  - expect: {low: running}
  - sbatch: -J urgent -p urgent -w n1 -L abaqus:6
  - sbatch: -J second -p urgent -w n1 -L abaqus:4
  - expect: {urgent: held, second: pending, low: {state: SUSPENDED, phase: DRAINING}}

  - node-down: n2
  - expect:
      urgent: running
      second: running
      low: {is: pending, restarts: 1}
      nodes: {n2: down}
      used: {abaqus: 10}
      events:
        - end low
        - {event: launch, job: urgent, held_seconds: at least 8}
        - start second
        - {event: release, times: 0}
        - {event: rollback, times: 0}
      log: JobId=<low> was not seen to be gone from n2 within DownNodeDelay=8

  - finish: [urgent, second]
  - node-up: n2
  - expect:
      low: {is: running, holds: {abaqus: 10}}
      used: {abaqus: 10}
      log: {lacks: ["error: releasable", underflow]}
