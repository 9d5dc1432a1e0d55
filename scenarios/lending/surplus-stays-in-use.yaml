version: 1
name: a borrower runs again whenever its lender must wait for an urgent job
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=8 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
  releasable.conf: |
    LicenseName=abaqus Server=None
steps:
  - sbatch: -J large -L abaqus:10
  - expect: {large: running}
  - sbatch: -J first -p urgent -L abaqus:1
  - expect: {first: running}
  - sbatch: -J second -p urgent -L abaqus:1
  - expect: {second: running}
  - finish: first
  - expect: {large: {phase: WAITING}}
  - sbatch: -J filler -t 7-0 -L abaqus:8
  - expect: {filler: running}

  - finish: second
  - expect: {large: running, filler: suspended}
  - sbatch: -J third -p urgent -L abaqus:2
  - expect: {third: running, large: suspended, filler: running}
  - finish: third
  - expect: {large: {is: running, stops: 2}, filler: {is: suspended, stops: 2}}
