version: 1
name: nobody is suspended when enough tokens are free
variants:
  tokens: [license, gres]
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=4 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
  releasable.conf: |
    LicenseName=abaqus Server=None
steps:
  - sbatch: -J low -L abaqus:6
  - expect: {low: running}
  - sbatch: -J urgent -p urgent -L abaqus:4
  - expect:
      urgent: running
      low: {is: running, stops: 0}
      used: {abaqus: 10}
      events: [{event: hold, times: 0}, {event: drain, times: 0}]
    for: 2
