version: 1
name: every task on every node stops and continues
variants:
  kind:
    license: {pool: "Licenses=abaqus:10", gres: "", releasable: LicenseName=abaqus Server=None, ask: "-L abaqus:8"}
    gres:
      pool: GresTypes=license
      gres: Gres=license:abaqus:5
      releasable: GresName=license:abaqus Server=None
      ask: --gres=license:abaqus:4
cluster:
  slurm.conf: |
    NodeName=n[1-2] CPUs=4 RealMemory=8000 <kind.gres>
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    <kind.pool>
  releasable.conf: |
    <kind.releasable>
steps:
  - sbatch: -J low -N 2 --ntasks-per-node=2 <kind.ask>
    script: srun solver --tokens abaqus:2
  - expect:
      low: {is: running, nodes: "n[1-2]", solvers: 4, holds: {abaqus: 8}}

  - sbatch: -J urgent -p urgent -N 2 <kind.ask>
  - expect:
      urgent: running
      low: {is: suspended, holds: {abaqus: 0}}
      command: {run: squeue -h -j <low> -o %T, output: {equals: SUSPENDED}}

  - finish: urgent
  - expect:
      low: {is: running, solvers: 4, holds: {abaqus: 8}}
  - finish: low
  - expect:
      low: {is: completed, lost-work: 0}
