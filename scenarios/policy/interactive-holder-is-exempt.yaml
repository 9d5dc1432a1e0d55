version: 1
name: by default an interactive job is no victim
variants:
  tokens: [license, gres]
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=8 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
  releasable.conf: |
    LicenseName=abaqus Server=None
steps:
  - spawn: srun -J shell -L abaqus:3 --pty solver
  - spawn: salloc -J allocation -L abaqus:3 srun solver
  - sbatch: -J batch -L abaqus:4
  - expect: {shell: running, allocation: running, batch: running}

  - sbatch: -J too-large -p urgent -L abaqus:10
  - expect: {too-large: {is: pending, record: {cause: protected}}}
  - run: scancel <too-large>
  - sbatch: -J urgent -p urgent -L abaqus:3
  - expect: {urgent: running, batch: suspended, shell: {stops: 0}, allocation: {stops: 0}}
