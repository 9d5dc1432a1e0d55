version: 1
name: a victim that is cancelled while its PreSuspend hangs ends at HookTimeout, and the urgent job runs
description: slurmstepd delivers no signal while it is in the middle of a suspend.
times:
  timeout: {usual: 6, emulated: 30}
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=8 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
    ProctrackType=proctrack/linuxproc_releasable
  releasable.conf: |
    LicenseName=abaqus Server=None PreSuspend="/usr/local/bin/gate before" HookTimeout=<timeout>
steps:
  - sbatch: -J low -L abaqus:10
  - expect: {low: running}
  - close: before
  - sbatch: -J urgent -p urgent -L abaqus:10
  - expect: {gates: {before: 1}, urgent: held}

  - run: scancel <low>
  - expect:
      low: cancelled
      urgent: running
      log: {of: n1, contains: timed out}
      command: {host: n1, run: "pgrep -f '[g]ate before'", status: 1}
    within: 15
