version: 1
name: a handover goes on where it was, whenever the controller starts anew
variants:
  tokens: [license, gres]
  fault:
    restart: {restart: slurmctld}
    reconfigure: {reconfigure: slurmctld}
    crash: [{save: slurmctld}, {restart: slurmctld, signal: KILL}]
except:
  - {tokens: gres, fault: crash}
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=4 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=steady Nodes=ALL PriorityTier=1 PreemptMode=OFF
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
  releasable.conf: |
    LicenseName=abaqus Server=None PostSuspend="/usr/local/bin/gate drain" PreResume="/usr/local/bin/gate resume"
steps:
  - sbatch: -J low -L abaqus:10
  - expect: {low: running}

  - close: [drain, resume]
  - sbatch: -J urgent -p urgent -L abaqus:6
  - expect: {urgent: held, low: {is: suspended, phase: DRAINING}, gates: {drain: 1}}
  - <fault>
  - expect:
      urgent: {is: held, phase: HOLDING, record: {from: low}, reason: "Held: waiting for"}
      low: {is: suspended, phase: DRAINING, record: {for: urgent}}
      used: {abaqus: 6}
      gates: {drain: 2}

  - open: drain
  - expect: {urgent: running, low: {phase: RELEASED}}
  - <fault>
  # That this job can start shows that the controller is back at work.
  - sbatch: -J second -p urgent -L abaqus:4
  - expect:
      second: running
      urgent: running
      low: {is: suspended, phase: RELEASED, reason: lent to job <urgent>}
      used: {abaqus: 10}

  - finish: urgent
  - expect: {urgent: completed, low: {phase: WAITING}}
  - sbatch: -J later -p steady -L abaqus:6
  - <fault>
  - expect:
      low: {is: suspended, phase: WAITING, record: {cause: tokens}}
      later: pending
      used: {abaqus: 4}
    for: 3

  - finish: second
  - expect: {low: {phase: REACQUIRING}, gates: {resume: 1}}
  - <fault>
  - expect:
      low: {is: suspended, phase: REACQUIRING}
      later: pending
      used: {abaqus: 10}
      gates: {resume: 2}

  - open: resume
  - expect:
      low: {is: running, holds: {abaqus: 10}, stops: 1, lost-work: 0, record: {suspends: 1}}
      urgent: {restarts: 0}
      later: pending
      used: {abaqus: 10}
      events:
        - {event: rebuild, job: low, phase: DRAINING}
        - {event: rebuild, job: low, phase: RELEASED}
        - {event: rebuild, job: low, phase: WAITING}
        - {event: rebuild, job: low, phase: REACQUIRING}
        - {event: resume, job: low, times: 1}
        - {event: launch, job: urgent, times: 1}
        - {event: rollback, times: 0}
      log: {lacks: ["error: releasable", underflow, ping_count]}
