version: 1
name: a victim suspends as few jobs on its surplus as it needs, whatever protects them, and they finish later
variants:
  tokens: [license, gres]
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=8 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
  releasable.conf: |
    LicenseName=abaqus Server=None MaxSuspends=1
steps:
  - sbatch: -J large -L abaqus:7
  - sbatch: -J bystander -L abaqus:1
  - expect: {large: running, bystander: running}
  - sbatch: -J urgent -p urgent -L abaqus:4
  - expect: {urgent: running, large: suspended}
  - sbatch: -J small -t 7-0 -L abaqus:2
  - sbatch: -J filler -t 7-0 -L abaqus:3
  - expect: {small: running, filler: running, used: {abaqus: 10}}
  - sbatch: -J stream --array=1-20 -t 1 -L abaqus:1
  # Slurm 25.05 crashes if it shuts down before it has listed or saved a new array.
  - run: squeue
  - restart: slurmctld
    when: {tokens: license}

  - finish: urgent
  - expect:
      large: running
      filler: {is: suspended, phase: RELEASED, record: {cause: reclaimed, for: large}, reason: taken back by job <large>}
      small: {is: running, stops: 0}
      bystander: {is: running, stops: 0}
      stream: pending

  # The borrower does not take from its lender in turn.
  - expect: {large: {is: running, stops: 1}, filler: {is: suspended, stops: 1}}
    for: 3
  - run: scancel <stream>
  - finish: large
  - expect: {filler: {is: running, lost-work: 0}}
  - finish: filler
  - expect: {filler: completed}
