version: 1
name: each of a job's releasable resources moves with its own count
variants:
  tokens: [license, gres]
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=4 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10,fluent:4
  releasable.conf: |
    LicenseName=abaqus Server=None
    LicenseName=fluent Server=None
steps:
  - sbatch: -J low -L abaqus:10,fluent:3
  - expect:
      low: {is: running, holds: {abaqus: 10, fluent: 3}}

  - sbatch: -J urgent -p urgent -L abaqus:7
  - expect:
      urgent: running
      low: {is: suspended, record: {tokens: {abaqus: 10, fluent: 3}}}
      used: {abaqus: 7, fluent: 0}
      events:
        - {event: release, job: low, resource: abaqus, count: 10, times: 1}
        - {event: release, job: low, resource: fluent, count: 3, times: 1}

  - finish: urgent
  - expect: {low: running, used: {abaqus: 10, fluent: 3}}
