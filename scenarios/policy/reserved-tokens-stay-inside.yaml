version: 1
name: a reservation's tokens are lent only to jobs of that reservation
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=8 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
  releasable.conf: |
    LicenseName=abaqus Server=None
steps:
  - run: scontrol create reservation ReservationName=course StartTime=now Duration=60 Users=alice Licenses=abaqus:6 Flags=ANY_NODES
  - sbatch: -J inside --reservation=course -t 5 -L abaqus:6
  - expect: {inside: running}

  - sbatch: -J outsider -p urgent -t 5 -L abaqus:6
  - expect: {outsider: pending, inside: {is: running, stops: 0}}
    for: 3
  - run: scontrol suspend <inside>
  - expect: {outsider: pending, inside: {phase: RELEASED}}
    for: 3
  - run: scontrol resume <inside>
  - expect: {inside: running}
  - run: scancel <outsider>

  - sbatch: -J insider -p urgent --reservation=course -t 5 -L abaqus:6
  - expect: {insider: running, inside: suspended}
  - finish: insider
  - expect: {inside: running}
    within: 10
