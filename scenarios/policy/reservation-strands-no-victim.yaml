version: 1
name: an idle reservation's tokens are not handed over, and a larger one does not keep a victim suspended
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=8 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
  releasable.conf: |
    LicenseName=abaqus Server=None
steps:
  - run: scontrol create reservation ReservationName=course StartTime=now Duration=60 Users=root Licenses=abaqus:4 Flags=ANY_NODES
  - sbatch: -J low -t 5 -L abaqus:6
  - expect: {low: running}

  - sbatch: -J too-large -p urgent -t 5 -L abaqus:7
  - expect: {too-large: pending, low: {is: running, stops: 0}}
    for: 3
  - run: scancel <too-large>
  - sbatch: -J urgent -p urgent -t 5 -L abaqus:4
  - expect: {urgent: running, low: suspended}

  - run: scontrol update ReservationName=course Licenses=abaqus:6
  - finish: urgent
  - expect: {low: running}
    within: 10
