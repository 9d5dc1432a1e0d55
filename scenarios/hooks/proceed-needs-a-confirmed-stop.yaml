version: 1
name: OnReleaseFailure=Proceed does not launch the urgent job beside a victim that still runs
times:
  release-timeout: {usual: 3, emulated: 15}
  hook-timeout: {usual: 60, emulated: 300}
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=8 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
    ProctrackType=proctrack/linuxproc_releasable
  releasable.conf: |
    LicenseName=abaqus Server=None OnReleaseFailure=Proceed ReleaseTimeout=<release-timeout> HookTimeout=<hook-timeout> \
      PreSuspend="/usr/local/bin/gate before" PostResume="/usr/local/bin/gate after"
steps:
  - sbatch: -J low -L abaqus:10
  - expect: {low: running}

  - close: before
  - sbatch: -J urgent -p urgent -L abaqus:10
  - expect:
      events: [rollback urgent, {event: launch, times: 0}]
      low: {processes: running}

  # The stop comes after nobody wants it any more.
  - open: before
  - expect:
      low: {is: running, phase: RUNNING}
      gates: {before: 1, after: 1}
    for: 2
