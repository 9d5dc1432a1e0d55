version: 1
name: an urgent job borrows a long job's tokens and cores
variants:
  tokens: [license, gres]
cluster:
  slurm.conf: |
    NodeName=n[1-2] CPUs=4 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
  releasable.conf: |
    LicenseName=abaqus Server=None
steps:
  - sbatch: -J low -p low -w n1 -n 4 -L abaqus:10
  - expect:
      low: {is: running, holds: {abaqus: 10}}

  - sbatch: -J urgent -p urgent -w n1 -n 4 -L abaqus:10
    user: bob
  - expect:
      urgent: {is: running, holds: {abaqus: 10}}
      low:
        is: suspended
        phase: RELEASED
        record: {for: urgent, tokens: {abaqus: 10}}
      used: {abaqus: 10}

  - finish: urgent
  - expect:
      urgent: completed
      low: {is: running, holds: {abaqus: 10}}
      events: [hold urgent, release low, launch urgent, end urgent, resume low]

  - finish: low
  - expect:
      low: {is: completed, lost-work: 0, restarts: 0}
      used: {abaqus: 0}
