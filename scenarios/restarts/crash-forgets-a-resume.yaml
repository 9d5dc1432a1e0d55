version: 1
name: controller and nodes agree again when a crash loses the end of a handover
description: >
  The job file is put back as it was, so the SIGKILL comes before the next save however slow the
  machine is. Where that loses the urgent job's end, Slurm takes the job for a lost one.
variants:
  tokens: [license, gres]
  saved: [DRAINING, RELEASED, WAITING, REACQUIRING]
except:
  - {tokens: gres, saved: [DRAINING, WAITING]}
  - {tokens: license, saved: REACQUIRING}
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

  - close: [drain, resume]
  - sbatch: -J urgent -p urgent -L abaqus:6
  - expect: {urgent: held, gates: {drain: 1}}
  - repeat: 1
    when: {saved: DRAINING}
    steps: &save
      - expect: {low: {phase: <saved>}}
      - save: slurmctld
      - run: cp -p /var/spool/slurmctld/job_state saved
  - open: drain
  - expect: {urgent: running}
  - {repeat: 1, steps: *save, when: {saved: RELEASED}}
  - sbatch: -J second -p urgent --no-requeue -L abaqus:4
  - expect: {second: running}
  - finish: urgent
  - {repeat: 1, steps: *save, when: {saved: WAITING}}
  - finish: second
  - {repeat: 1, steps: *save, when: {saved: REACQUIRING}}
  - open: resume
  - expect: {urgent: completed, second: completed, low: running}

  - kill: slurmctld
  - run: cp -p saved /var/spool/slurmctld/job_state
  - start: slurmctld
  - expect:
      low: {is: running, phase: RUNNING, holds: {abaqus: 10}, lost-work: 0}
      used: {abaqus: 10}
      events: [{event: rebuild, job: low, phase: <saved>}, resume low]
      log: {lacks: ["error: releasable", underflow, ping_count]}
