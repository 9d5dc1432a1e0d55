version: 1
name: with Interactive=Suspend an interactive job lends its tokens and gets them back
variants:
  tokens: [license, gres]
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=8 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
  releasable.conf: |
    LicenseName=abaqus Server=None Interactive=Suspend
steps:
  - spawn: srun -J shell -L abaqus:10 --pty solver
  - expect: {shell: running}
  - sbatch: -J urgent -p urgent -L abaqus:10
  - expect: {urgent: running, shell: suspended}

  - finish: urgent
  - expect: {shell: {is: running, holds: {abaqus: 10}}}
  - finish: shell
  - see: "solver: finished"
  - exits: 0
