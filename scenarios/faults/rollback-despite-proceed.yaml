version: 1
name: OnReleaseFailure=Proceed does not launch a job on tokens whose holder was not seen to stop
cluster:
  slurm.conf: |
    NodeName=n[1-2] CPUs=4 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
  releasable.conf: |
    LicenseName=abaqus Server=None ReleaseTimeout=3 OnReleaseFailure=Proceed
steps:
  - sbatch: -J low -w n2 -L abaqus:10
  - expect: {low: running}
  - stop: n2
  - sbatch: -J urgent -p urgent -w n1 -L abaqus:10
  - expect:
      urgent: pending
      low: {is: running, stops: 0}
      used: {abaqus: 10}
      events: [{event: rollback, job: urgent, cause: node, action: requeue}]

  # Slurm may still deliver the suspend that it could not send.
  - start: n2
  - expect: {low: {is: running, phase: RUNNING}, urgent: pending}
  - expect:
      low: {is: running, lost-work: 0}
      events: [{event: launch, times: 0}]
      log: {lacks: ["error: releasable", underflow]}
