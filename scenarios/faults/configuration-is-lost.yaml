version: 1
name: with a mistake in releasable.conf, controller and nodes go on with the last good file
variants:
  mistake:
    misspelled-key:
      edit: {edit: releasable.conf, replace: PreResume, with: PreResumee}
      message: "releasable.conf:2: unknown key"
      then: [{restart: n1}, {restart: slurmctld}]
    misspelled-name:
      edit: {edit: releasable.conf, replace: Name=abaqus, with: Name=abacus}
      message: 'releasable.conf:1: Slurm has no plain or remote license named "abacus"'
      then: [{reconfigure: slurmctld}, {reconfigure: slurmctld}]
    missing:
      edit: {edit: releasable.conf, remove: true}
      message: "releasable.conf: cannot read it"
      then: [{fail-over: takeover}]
cluster:
  slurm.conf: |
    SlurmctldHost=ctl
    SlurmctldHost=backup
    NodeName=n1 CPUs=8 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
    ProctrackType=proctrack/linuxproc_releasable
  releasable.conf: |
    LicenseName=abaqus Server=None PreSuspend=/etc/slurm/abaqus-control PostResume=/etc/slurm/abaqus-control \
      PreResume="/usr/local/bin/gate resume"
  /etc/slurm/abaqus-control: {shipped: hooks/abaqus-control}
steps:
  - sbatch: -J low -L abaqus:10
    script: solver --lets-go command
  - expect: {low: running}
  - sbatch: -J urgent -p urgent -L abaqus:6
  - expect: {urgent: running, low: suspended}

  - <mistake.edit>
  - <mistake.then>
  - expect:
      events:
        - {event: warning, message: <mistake.message>}
        - {event: warning, message: the last good file stays in force, times: at least 1}
      command:
        run: releasable doctor --nodes NONE
        status: 1
        output: ["[last-good-conf]", runs on the last good file]
  - finish: urgent
  - expect:
      low: {is: running, holds: {abaqus: 10}, lost-work: 0}
      gates: {resume: 1}

  - sbatch: -J second -p urgent -L abaqus:10
  - expect: {second: running, low: {is: suspended, holds: {abaqus: 0}}}
  - finish: second
  - expect:
      low: {is: running, holds: {abaqus: 10}}
      gates: {resume: 2}
