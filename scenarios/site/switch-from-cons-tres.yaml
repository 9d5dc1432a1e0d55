version: 1
name: switching from cons_tres loses no job, and jobs from before can lend their tokens
variants:
  tokens: [license, gres]
cluster:
  slurm.conf: |
    SelectType=select/cons_tres
    NodeName=n[1-2] CPUs=4 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
  releasable.conf: |
    LicenseName=abaqus Server=None
steps:
  - sbatch: -J low -L abaqus:10
  - sbatch: -J plain -w n2
  - expect: {low: running, plain: running}
  - sbatch: -J queued -L abaqus:5
  - expect: {queued: pending}
  - edit: slurm.conf
    replace: select/cons_tres
    with: select/cons_tres_releasable
  - restart: slurmctld
  - restart: n1
  - restart: n2
  - expect:
      low: {is: running, restarts: 0, stops: 0}
      plain: {is: running, restarts: 0, stops: 0}
      queued: pending
      used: {abaqus: 10}
  - sbatch: -J urgent -p urgent -L abaqus:10
  - expect: {urgent: running, low: suspended}
  - finish: urgent
  - expect: {low: {is: running, lost-work: 0}}
  - finish: [low, plain, queued]
  - expect: {low: completed, plain: completed, queued: completed}
