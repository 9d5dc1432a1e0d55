version: 1
name: a job is no victim if the urgent job's time limit would push it past its reservation, or into another
variants:
  tokens: [license, gres]
  reservation:
    its-own: {create: StartTime=now Duration=10 Users=alice, use: --reservation=r}
    maintenance: {create: StartTime=now+10minutes Duration=60 Users=root Flags=MAINT, use: ""}
except:
  - {tokens: gres, reservation: its-own}
cluster:
  slurm.conf: |
    NodeName=n[1-2] CPUs=4 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
  releasable.conf: |
    LicenseName=abaqus Server=None
steps:
  - run: scontrol create reservation ReservationName=r Nodes=n1 <reservation.create>
  - sbatch: -J low -w n1 -t 5 -L abaqus:10 <reservation.use>
  - expect: {low: running}

  - sbatch: -J long -p urgent -t 6 -L abaqus:4
  - expect: {long: {is: pending, record: {cause: reservation}}, low: {is: running, stops: 0}}
  - run: scancel <long>
  - sbatch: -J short -p urgent -t 2 -L abaqus:4
  - expect: {short: running, low: suspended}

  # Nor may a later job, of any rank, keep it waiting for that long.
  - sbatch: -J next -p urgent -t 6 -L abaqus:4
  - expect: {next: {is: pending, record: {cause: claimed}}}
  - finish: short
  - expect: {low: running, next: pending}
