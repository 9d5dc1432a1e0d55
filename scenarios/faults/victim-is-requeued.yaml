version: 1
name: a victim that is requeued returns nothing twice, and asks for its tokens again
variants:
  tokens: [license, gres]
  phase:
    DRAINING: {name: DRAINING, others-have: 10}
    RELEASED: {name: RELEASED, others-have: 10}
    WAITING: {name: WAITING, others-have: 4}
    REACQUIRING: {name: REACQUIRING, others-have: 0}
except:
  - {tokens: gres, phase: WAITING}
  - {tokens: license, phase: RELEASED}
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=4 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
  releasable.conf: |
    LicenseName=abaqus Server=None PostSuspend="/usr/local/bin/gate drain" PreResume="/usr/local/bin/gate resume"
steps:
  - sbatch: -J low -L abaqus:10
  - expect: {low: running}
  - close: drain
    when: {phase: DRAINING}
  - close: resume
  - sbatch: -J urgent -p urgent -w n1 -L abaqus:6
  - sbatch: -J second -p urgent -w n1 -L abaqus:4
  - expect: {urgent: running, second: running}
    when: {phase: [RELEASED, WAITING, REACQUIRING]}
  - finish: urgent
    when: {phase: [WAITING, REACQUIRING]}
  - finish: second
    when: {phase: REACQUIRING}
  - expect: {low: {is: suspended, phase: <phase.name>}}

  - run: scontrol requeuehold <low>
  - expect: {low: {is: pending, restarts: 1}, used: {abaqus: <phase.others-have>}}
    for: 1
  - open: [drain, resume]
  - finish: [urgent, second]
  - sbatch: -J keeper -L abaqus:1
  - expect: {urgent: completed, second: completed, keeper: running, used: {abaqus: 1}}

  - run: scontrol release <low>
  - expect: {low: {is: pending, reason: {matches: Licenses|Resources}}, used: {abaqus: 1}}
  - finish: keeper
  - expect:
      low: {is: running, holds: {abaqus: 10}, reason: {lacks: Suspended}}
      used: {abaqus: 10}
      events: [{event: start, job: low, times: 2}, {event: resume, times: 0}]
      log: {lacks: ["error: releasable", underflow]}
