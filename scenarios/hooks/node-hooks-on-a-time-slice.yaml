version: 1
name: a time slice runs the node hooks but not the controller's, as the job keeps its tokens
times:
  slice: {usual: 5, emulated: 25}
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=1
    PartitionName=low Nodes=ALL OverSubscribe=FORCE:2 Default=YES
    Licenses=abaqus:10
    SchedulerTimeSlice=<slice>
    ProctrackType=proctrack/linuxproc_releasable
  releasable.conf: |
    LicenseName=abaqus Server=None PreSuspend=/etc/slurm/note PostResume=/etc/slurm/note \
      PostSuspend=/bin/true PreResume=/bin/true
  /etc/slurm/note: |
    #!/bin/sh
    printf '%s ' "$RELEASABLE_HOOK:$RELEASABLE_CAUSE:$RELEASABLE_COUNT" >>"/shared/$RELEASABLE_JOB_NAME.calls"
steps:
  - sbatch: -J first -L abaqus:4
  - expect: {first: running}
  - sbatch: -J second -L abaqus:6
  - expect: {first: suspended, second: running, used: {abaqus: 10}}
  - expect:
      first: running
      second: suspended
      file:
        - {path: first.calls, matches: '\A(PreSuspend:slice:4 PostResume:slice:4 )+\Z'}
        - {path: second.calls, matches: 'PreSuspend:slice:6 \Z'}
      events: [{event: hook, times: 0}]
