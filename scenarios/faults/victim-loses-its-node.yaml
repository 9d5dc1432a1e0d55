version: 1
name: counts stay exact when a victim's node goes down, and it starts again with its tokens
variants:
  phase:
    DRAINING: {name: DRAINING, others-have: 10}
    RELEASED: {name: RELEASED, others-have: 10}
    WAITING: {name: WAITING, others-have: 4}
    REACQUIRING: {name: REACQUIRING, others-have: 0}
cluster:
  slurm.conf: |
    NodeName=n[1-2] CPUs=4 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
  releasable.conf: |
    LicenseName=abaqus Server=None PostSuspend="/usr/local/bin/gate drain" PreResume="/usr/local/bin/gate resume"
steps:
  - sbatch: -J low -w n2 -L abaqus:10
  - expect: {low: running}
  - close: drain
    when: {phase: DRAINING}
  - close: resume
  - sbatch: -J urgent -p urgent -w n1 -L abaqus:6
  - sbatch: -J second -p urgent -w n1 -L abaqus:4
  # The hook runs once the controller has seen the stop. Before that, the tokens would be withheld.
  - expect: {gates: {drain: 1}}
  - expect: {urgent: running, second: running}
    when: {phase: [RELEASED, WAITING, REACQUIRING]}
  - finish: urgent
    when: {phase: [WAITING, REACQUIRING]}
  - finish: second
    when: {phase: REACQUIRING}
  - expect: {low: {is: suspended, phase: <phase.name>}}

  - node-down: n2
  - expect: {low: {is: pending, restarts: 1}, used: {abaqus: <phase.others-have>}}
    for: 1
  - open: [drain, resume]
  - finish: [urgent, second]
  - expect: {urgent: completed, second: completed, used: {abaqus: 0}, nodes: {n2: down}}

  - node-up: n2
  - expect:
      low: {is: running, holds: {abaqus: 10}}
      used: {abaqus: 10}
      events: [{event: resume, times: 0}, {event: rollback, times: 0}]
      log: {lacks: ["error: releasable", underflow]}
