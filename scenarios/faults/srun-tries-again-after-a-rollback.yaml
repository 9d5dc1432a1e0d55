version: 1
name: an srun whose handover failed preempts again after its pause
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=8 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
  releasable.conf: |
    LicenseName=abaqus Server=None ReleaseTimeout=8 PostSuspend="/usr/bin/test -e /shared/mended"
steps:
  - sbatch: -J low -L abaqus:10
  - expect: {low: running}
  - spawn: srun -J urgent -p urgent -L abaqus:10 solver
  - expect:
      urgent: {state: SUSPENDED, record: {cause: backoff, rollbacks: 1}}
      low: running
  - run: touch /shared/mended
  - expect: {urgent: running, low: {is: suspended, record: {for: urgent}}}
    within: 120
  - finish: urgent
  - exits: 0
  - expect: {low: {is: running, lost-work: 0}}
