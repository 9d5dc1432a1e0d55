version: 1
name: each holder is preempted in its own mode, those that lose no work first, and OFF never
variants:
  tokens: [license, gres]
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=8 RealMemory=8000
    PartitionName=DEFAULT Nodes=ALL PriorityTier=1
    PartitionName=suspend PreemptMode=SUSPEND Default=YES
    PartitionName=requeue PreemptMode=REQUEUE
    PartitionName=cancel PreemptMode=CANCEL
    PartitionName=off PreemptMode=OFF
    PartitionName=urgent PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
  releasable.conf: |
    LicenseName=abaqus Server=None
steps:
  - sbatch: -J to-suspend -p suspend -L abaqus:3
  - sbatch: -J to-requeue -p requeue -L abaqus:2
  - sbatch: -J to-cancel -p cancel -L abaqus:2
  - sbatch: -J off -p off -L abaqus:3
  - expect: &all-run {to-suspend: running, to-requeue: running, to-cancel: running, off: running}

  - sbatch: -J small -p urgent -L abaqus:2
  - expect: {small: running, to-suspend: suspended, to-requeue: running, to-cancel: running}
  - finish: small
  - expect: *all-run

  - sbatch: -J too-large -p urgent -L abaqus:8
  - expect: {too-large: pending, to-suspend: running, to-requeue: running, to-cancel: running}
    for: 2
  - run: scancel <too-large>

  - sbatch: -J large -p urgent -L abaqus:7
  - expect:
      large: running
      to-suspend: suspended
      to-requeue: {is: pending, restarts: 1}
      to-cancel: {state: PREEMPTED}
      off: {is: running, stops: 0}
      used: {abaqus: 10}
  - finish: large
  - expect: {to-suspend: {is: running, lost-work: 0}, off: {stops: 0}}
