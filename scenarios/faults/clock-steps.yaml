version: 1
name: ReleaseTimeout and ReleaseDelay last as long as they say when the wall clock steps by an hour
description: >
  libfaketime moves the wall clock of Slurm's daemons and commands, and leaves the monotonic one alone.
requires: [debian]
variants:
  step: {forward: +1h, back: -1h}
cluster:
  environment:
    LD_PRELOAD: /usr/$LIB/faketime/libfaketimeMT.so.1
    FAKETIME_TIMESTAMP_FILE: /etc/slurm/clock
    FAKETIME_NO_CACHE: "1"
    DONT_FAKE_MONOTONIC: "1"
  /etc/slurm/clock: "+0"
  slurm.conf: |
    NodeName=n1 CPUs=4 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10,cfd:10
    SlurmdTimeout=0
  releasable.conf: |
    LicenseName=abaqus Server=None ReleaseTimeout=12 PostSuspend="/usr/local/bin/gate drain" HookTimeout=60
    LicenseName=cfd Server=None ReleaseDelay=12
steps:
  # Not solvers, whose reports of progress would be an hour off.
  - sbatch: -J stuck -L abaqus:10 --wrap "exec sleep 9000"
  - sbatch: -J slow -L cfd:10 --wrap "exec sleep 9000"
  - expect: {stuck: running, slow: running}
  - close: drain
  - sbatch: -J timed-out -p urgent -L abaqus:10 --wrap "exec sleep 9000"
  - sbatch: -J delayed -p urgent -L cfd:10 --wrap "exec sleep 9000"
  - expect: {timed-out: held, delayed: held, slow: suspended, gates: {drain: 1}}
    for: 1

  - edit: /etc/slurm/clock
    text: <step>
  - expect: {timed-out: held, delayed: held}
    for: 3
  - expect: {events: [rollback timed-out]}
    within: 15
  - expect: {delayed: running, events: [{event: launch, job: delayed, held_seconds: 12 to 30}]}
    within: 15

  # Slurm's own timers would stand still for an hour.
  - edit: /etc/slurm/clock
    text: +1h
