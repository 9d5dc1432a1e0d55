version: 1
name: a node that has no releasable.conf cannot run PreSuspend, so its job lends nothing
requires: [hosts]
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=8 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
    ProctrackType=proctrack/linuxproc_releasable
  releasable.conf: |
    LicenseName=abaqus Server=None PreSuspend=/bin/true
steps:
  - run: rm /etc/slurm/releasable.conf && find /var/spool -name releasable_hooks -print -delete
    host: n1
    output: releasable_hooks
  - sbatch: -J low -L abaqus:10
    script: solver --lets-go command
  - expect: {low: running}
  - sbatch: -J urgent -p urgent -L abaqus:10
  - expect:
      events: [{event: rollback, job: urgent, cause: hook}, resume low]
      log: PreSuspend on n1 for JobId=<low> found no usable releasable.conf
      low: running
