version: 1
name: OnReleaseFailure=Proceed launches the urgent job despite a failed hook or count
variants:
  failure:
    hook-fails: {key: PostSuspend=/bin/false, timeout: 600, held: at most 599}
    hook-hangs: {key: PostSuspend="/bin/sleep 600", timeout: <timeout>, held: <about-that>}
    count-is-short: {key: CountProgram="/bin/echo 0", timeout: <timeout>, held: <about-that>}
times:
  timeout: {usual: 4, emulated: 20}
  about-that: {usual: 4 to 7, emulated: 20 to 35}
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=8 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
  releasable.conf: |
    LicenseName=abaqus Server=None OnReleaseFailure=Proceed ReleaseTimeout=<failure.timeout> <failure.key>
steps:
  - sbatch: -J low -L abaqus:10
  - expect: {low: running}

  - sbatch: -J urgent -p urgent -L abaqus:10
  - expect:
      urgent: running
      low: suspended
      events:
        - {event: launch, job: urgent, held_seconds: <failure.held>}
        - {event: rollback, times: 0}

  - finish: urgent
  - expect: {low: running}
    within: 10
