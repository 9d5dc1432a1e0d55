version: 1
name: a checkout that cannot be removed is not lent
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=8 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=2 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=3 PreemptMode=OFF
    Licenses=abaqus:20
  releasable.conf: |
    LicenseName=abaqus Server=27000@ctl PollInterval=1 \
      PostSuspend=/opt/releasable/etc/hooks/lmremove-checkouts
steps:
  - server: {lmremove: false}
  - sbatch: -J low -L abaqus:20
    script: exec solver --lets-go never
  - expect: {low: running}
  - sbatch: -J urgent -p urgent -L abaqus:20
    script: exec solver --when-refused die
  - expect:
      events: [{event: hook, job: low, hook: PostSuspend, output: disabled}, rollback urgent]
      low: {is: running, stops: 1, lost-work: 0, holds: {abaqus: 20}}
      urgent: pending
