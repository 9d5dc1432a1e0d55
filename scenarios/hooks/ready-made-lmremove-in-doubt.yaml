version: 1
name: the shipped lmremove hook removes nothing while a checkout could be a running job's
variants:
  tokens: [license, gres]
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=8 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
  releasable.conf: |
    LicenseName=abaqus Server=None PostSuspend="/etc/slurm/hooks/lmremove-checkouts abaqus 27000@ctl"
  /etc/slurm/hooks/lmremove-checkouts: {shipped: hooks/lmremove-checkouts}
steps:
  - sbatch: -J twins --array=1-2 -L abaqus:5
    script: solver --lets-go never
  - expect: {twins: {is: running, count: 2}}

  # With both suspended, every checkout on the node is a victim's.
  - sbatch: -J all -p urgent -L abaqus:10
    script: solver --when-refused die
  - expect: {all: running, twins: suspended}
  - finish: all
  - expect: {twins: {is: running, holds: {abaqus: 5}}}

  - sbatch: -J half -p urgent -L abaqus:5
  - expect:
      events:
        - {event: hook, status: 1, output: cannot tell this job's checkouts}
        - {event: rollback, job: half, cause: hook}
        - resume twins
      twins: {is: running, holds: {abaqus: 5}}
