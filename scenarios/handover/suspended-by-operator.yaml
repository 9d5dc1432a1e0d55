version: 1
name: scontrol suspend releases a job's tokens, and resume takes them back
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
  - sbatch: -J low -L abaqus:10
  - expect: {low: running}
  - run: scontrol suspend <low>
  - expect:
      low: {is: suspended, phase: RELEASED, record: {cause: operator}}
      used: {abaqus: 0}

  - sbatch: -J borrower -L abaqus:10
    script: solver --work 1
  - expect: {borrower: completed, low: suspended, used: {abaqus: 0}}

  - run: scontrol resume <low>
  - expect:
      low: {is: running, holds: {abaqus: 10}}
      used: {abaqus: 10}
      events: [release low, reacquire low, resume low]
