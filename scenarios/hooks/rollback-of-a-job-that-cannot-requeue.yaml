version: 1
name: an urgent job that Slurm cannot requeue is cancelled, with the reason, when the handover fails
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=8 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
  releasable.conf: |
    LicenseName=abaqus PostSuspend=/bin/false
steps:
  - sbatch: -J low -L abaqus:10
  - expect: {low: running}
  - spawn: srun -J urgent -p urgent -L abaqus:10 solver
  - exits: failure
    within: 15
  - expect:
      urgent: {is: cancelled, work: 0}
      low: running
      events: [{event: rollback, job: urgent, cause: hook, action: cancel}, resume low]
      command: {run: scontrol show job <urgent>, output: {matches: 'Reason=.*(hook|PostSuspend)'}}
