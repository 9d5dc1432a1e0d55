version: 1
name: a large victim waits only for jobs that already run, however many small ones queue
variants:
  tokens: [license, gres]
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=8 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
  releasable.conf: |
    LicenseName=abaqus
steps:
  - sbatch: -J large -L abaqus:10
  - expect: {large: running}
  - sbatch: -J urgent -p urgent -L abaqus:4
  - expect: {urgent: running}
  - sbatch: -J early --array=1-2 -t 1 -L abaqus:3
  - expect: {early: {is: running, count: 2}}
  - sbatch: -J stream --array=1-20 -t 1 -L abaqus:1

  - finish: urgent
  - expect: {urgent: completed}
  - finish: early_1
  # Long enough for both schedulers to try the 7 free tokens.
  - expect:
      early_1: completed
      large: {phase: WAITING, record: {cause: tokens}}
      stream: pending
      used: {abaqus: 3}
    for: 4

  - finish: early_2
  - expect: {large: running, stream: pending}
    within: 10
