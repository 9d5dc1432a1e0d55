version: 1
name: a request for one license or another preempts nobody, and takes no tokens that are owed
requires: [slurm-25.05]
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=8 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=steady Nodes=ALL PriorityTier=1 PreemptMode=OFF
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10,fluent:10
  releasable.conf: |
    LicenseName=abaqus Server=None
steps:
  - sbatch: -J low -L abaqus:10
  - sbatch: -J blocker -p urgent -L fluent:10
  - expect: {low: running, blocker: running}
  - sbatch: -J choosy -p urgent -L 'abaqus:5|fluent:5'
  - expect: {choosy: pending, low: {is: running, stops: 0}}
    for: 3
  - run: scancel <choosy>

  - sbatch: -J urgent -p urgent -L abaqus:4
  - expect: {urgent: running, low: suspended}
  - sbatch: -J small -p urgent -L abaqus:1
  - expect: {small: running}
  - finish: urgent
  - expect: {low: {phase: WAITING}}

  # Nine tokens lie idle while `low` waits for all ten, and it could not suspend this job.
  - sbatch: -J late -p steady -L 'abaqus:5|fluent:5'
  - expect: {late: pending}
    for: 3
  - finish: [small, blocker]
  - expect:
      low: {is: running, holds: {abaqus: 10}}
      late: {is: running, holds: {fluent: 5}}
