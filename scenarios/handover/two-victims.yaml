version: 1
name: two jobs are suspended for one, and both come back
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
  - sbatch: -J first -L abaqus:4
  - sbatch: -J second -L abaqus:4
    user: bob
  - expect: {first: running, second: running}

  - sbatch: -J urgent -p urgent -L abaqus:7
  - expect:
      urgent: running
      first: suspended
      second: suspended
      used: {abaqus: 7}
      events: {event: hold, job: urgent, victims: [first, second]}

  - finish: urgent
  - expect: {first: running, second: running, used: {abaqus: 8}}
  - finish: [first, second]
  - expect:
      first: {is: completed, lost-work: 0}
      second: {is: completed, lost-work: 0}
