version: 1
name: EventProgram gets each line of the event log in order, and a handover does not wait for it
description: The plugin kills the program after 30 s, so it is held for one half of the handover at a time.
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=8 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
  releasable.conf: |
    EventProgram=/etc/slurm/copy
    LicenseName=abaqus Server=None
  /etc/slurm/copy: |
    #!/bin/sh
    case $RELEASABLE_EVENT in drain | end) gate "$RELEASABLE_EVENT" ;; esac
    printf '%s\n' "$RELEASABLE_EVENT_JSON" >>/shared/copy.jsonl
    echo "$RELEASABLE_EVENT $RELEASABLE_JOB_NAME $RELEASABLE_COUNT $RELEASABLE_CAUSE $RELEASABLE_OTHER_JOB" >>/shared/seen
    [ "$RELEASABLE_EVENT" != hold ]
steps:
  - close: drain
  - close: end
  - sbatch: -J low -L abaqus:10
  - expect: {low: running}
  - sbatch: -J urgent -p urgent -L abaqus:6
  - expect:
      events: [launch urgent]
      gates: {drain: 1}
      file: {path: seen, lacks: [drain, hold, release, launch]}
  - open: drain

  - expect: {urgent: running}
  - finish: urgent
  - expect:
      events: [resume low]
      gates: {end: 1}
      file: {path: seen, lacks: [end, reacquire, resume]}
  - open: end
  - expect:
      urgent: completed
      command: {run: cmp copy.jsonl /var/log/slurm/releasable.jsonl}
      file: {path: seen, contains: release low 10 preempted <urgent>}
      log: {matches: "error: releasable: EventProgram .* for JobId=<urgent> exited with status 1"}
