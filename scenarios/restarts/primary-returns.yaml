version: 1
name: the primary takes a handover back from the backup, which then stands by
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
  - fail-over: takeover
  - close: drain
  - sbatch: -J urgent -p urgent -L abaqus:10
  - expect: {urgent: held, low: {phase: DRAINING}, gates: {drain: 1}}

  # Slurm takes 30 s to give control back, and does not wait for the backup's last save.
  - save: slurmctld
  - start: slurmctld
  - expect: {events: [{event: load, times: 3}]}
    within: 60
  - expect: {urgent: held, low: {is: suspended, phase: DRAINING}, gates: {drain: 2}}
  - open: drain
  - expect: {urgent: running, low: {phase: RELEASED}, used: {abaqus: 10}}

  # The backup must not act on what it knew during its first turn.
  - fail-over: takeover
  - expect: {urgent: running, low: {is: suspended, phase: RELEASED}, used: {abaqus: 10}}
  - finish: urgent
  - expect:
      low: {is: running, stops: 1, lost-work: 0}
      gates: {drain: 2, resume: 1}
      events:
        - {event: launch, job: urgent, times: 1}
        - {event: release, job: low, times: 1}
        - {event: resume, job: low, times: 1}
      log: {lacks: ["error: releasable", underflow, ping_count]}
