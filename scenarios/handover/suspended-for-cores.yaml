version: 1
name: a job that is suspended for its cores alone releases its tokens too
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
  - sbatch: -J low -n 4 -L abaqus:10
  - expect: {low: running}
  - sbatch: -J urgent -p urgent -n 2
  - expect:
      urgent: running
      low: {is: suspended, phase: RELEASED, record: {cause: cores}}
      used: {abaqus: 0}

  - sbatch: -J borrower -p urgent -n 1 -L abaqus:10
  - expect: {borrower: running}
  - finish: [urgent, borrower]
  - expect:
      low: {is: running, holds: {abaqus: 10}}
      used: {abaqus: 10}
      events: [release low, end borrower, reacquire low, resume low]
