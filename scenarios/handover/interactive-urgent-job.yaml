version: 1
name: an urgent srun --pty gets its shell, and hands the tokens back on exit or Ctrl-C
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

  - spawn: srun -J shell -p urgent -L abaqus:10 --pty bash
  - type: solver --work 0.5
  - see: "solver: finished"
  - expect: {shell: running, low: suspended}
  - type: exit
  - exits: 0
    within: 10
  - expect: {low: running}

  - spawn: srun -J interrupted -p urgent -L abaqus:10 --pty solver
  - expect: {interrupted: running, low: suspended}
  - press: ctrl-c
  - exits: failure
    within: 10
  - expect: {interrupted: ended, low: {is: running, lost-work: 0}}
