version: 1
name: among equals, the job that was suspended first resumes first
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
  - sbatch: -J later -n 2 -L abaqus:5
  - sbatch: -J earlier -L abaqus:5
  - expect: {later: running, earlier: running}
  - sbatch: -J first -p urgent -L abaqus:5
  - expect: {first: running, earlier: suspended}
  - sbatch: -J second -p urgent -L abaqus:5
  - expect: {second: running, later: suspended}

  - finish: first
  - expect: {earlier: running, later: suspended}
  - finish: second
  - expect: {later: running}
