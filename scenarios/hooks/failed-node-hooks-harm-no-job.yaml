version: 1
name: with Proceed, failed node hooks are logged once, and their report is taken for no process
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=8 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
    ProctrackType=proctrack/linuxproc_releasable
    JobAcctGatherType=jobacct_gather/linux
    JobAcctGatherFrequency=1
  releasable.conf: |
    LicenseName=abaqus Server=None PreSuspend=/bin/false PostResume=/bin/false OnReleaseFailure=Proceed
steps:
  - sbatch: -J low -L abaqus:5
  - sbatch: -J doomed -L abaqus:5
  - expect: {low: running, doomed: running}
  - sbatch: -J urgent -p urgent -L abaqus:10
  - expect: {urgent: running, low: suspended, doomed: suspended}

  - run: scancel <doomed>
  - expect: {doomed: cancelled, urgent: running, low: suspended}
  - finish: urgent
  - expect:
      low: running
      events:
        - {event: hook, job: low, hook: PreSuspend, node: n1, status: 1, times: 1}
        - {event: hook, job: low, hook: PostResume, node: n1, status: 1, times: 1}
      log: PostResume on n1 for JobId=<low> exited with status 1
    for: 3
  - finish: low
  - expect: {low: completed}
