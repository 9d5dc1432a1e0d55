version: 1
name: the backup controller carries a handover on from any phase
variants:
  tokens: [license, gres]
  phase: [DRAINING, RELEASED, WAITING, REACQUIRING]
  how: [takeover, kill]
except:
  - {how: kill, tokens: license, phase: [RELEASED, WAITING, REACQUIRING]}
  - {how: kill, tokens: gres, phase: [DRAINING, WAITING, REACQUIRING]}
  - {how: takeover, tokens: gres, phase: [RELEASED, REACQUIRING]}
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=4 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
    SlurmctldHost=ctl
    SlurmctldHost=backup
  releasable.conf: |
    LicenseName=abaqus Server=None PostSuspend="/usr/local/bin/gate drain" PreResume="/usr/local/bin/gate resume"
steps:
  - sbatch: -J low -L abaqus:10
  - expect: {low: running}

  - close: [drain, resume]
  - sbatch: -J urgent -p urgent -L abaqus:6
  - expect: {urgent: held, low: {phase: DRAINING}, gates: {drain: 1}}
  - repeat: 1
    when: {phase: DRAINING}
    steps: &fail-over
      - save: slurmctld
        when: {how: kill}
      - expect:
          log: {of: backup, lacks: "releasable: JobId"}
          events: [{event: load, times: 1}]
      - fail-over: <how>
      - expect:
          low: {is: suspended, phase: <phase>}
          events: [{event: rebuild, job: low, phase: <phase>}]
  - expect: {urgent: held, used: {abaqus: 6}}

  - open: drain
  - sbatch: -J second -p urgent -L abaqus:4
  - expect: {urgent: running, second: running, low: {phase: RELEASED}}
  - {repeat: 1, steps: *fail-over, when: {phase: RELEASED}}
  - expect: {urgent: running, used: {abaqus: 10}}

  - finish: urgent
  - expect: {urgent: completed, low: {phase: WAITING}}
  - {repeat: 1, steps: *fail-over, when: {phase: WAITING}}
  - expect: {second: running, used: {abaqus: 4}}

  - finish: second
  - expect: {low: {phase: REACQUIRING}, gates: {resume: 1}}
  - {repeat: 1, steps: *fail-over, when: {phase: REACQUIRING}}
  - expect: {low: suspended, used: {abaqus: 10}}

  - open: resume
  - expect:
      low: {is: running, holds: {abaqus: 10}, stops: 1, lost-work: 0}
      urgent: {restarts: 0}
      used: {abaqus: 10}
      events:
        - {event: load, times: 2}
        - {event: launch, job: urgent, times: 1}
        - {event: resume, job: low, times: 1}
      log: {lacks: ["error: releasable", underflow, ping_count]}
