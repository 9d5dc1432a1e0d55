version: 1
name: backfill neither delays a victim nor counts its tokens twice
variants:
  tokens: [license, gres]
  backfill: {plain: bf_interval=1, bf_licenses: "bf_interval=1,bf_licenses"}
except:
  - {tokens: gres, backfill: bf_licenses}
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=8 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
    SchedulerParameters=<backfill>
  releasable.conf: |
    LicenseName=abaqus Server=None
steps:
  - sbatch: -J low -t 10 -L abaqus:10
  - expect: {low: running}
  - sbatch: -J urgent -p urgent -t 60 -L abaqus:6
  - expect: {urgent: running}

  # The first of these blocks the main scheduler, so only backfill can start the others.
  - sbatch: -J wide -t 5 -n 8
  - sbatch: -J large -t 1 -L abaqus:5
  - sbatch: -J filler -t 1 -L abaqus:4
  - sbatch: -J late -t 1 -L abaqus:4
  - expect:
      filler: {is: running, fields: {Scheduler: Backfill}}
      large: pending
      late: pending
      used: {abaqus: 10}
    for: 2

  - finish: urgent
  - expect: {low: running, filler: suspended, large: pending, late: pending, used: {abaqus: 10}}
    for: 3
