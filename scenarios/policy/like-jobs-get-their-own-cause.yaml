version: 1
name: of jobs that wait for tokens, only the one whose GRES comes free loses its cause
variants:
  holders:
    protected: {partition: urgent, cause: protected}
    equals: {partition: low, cause: no-victims}
  difference:
    nodes: {ahead: --gres=license:abaqus:2 --exclude=n2}
    count: {ahead: --gres=license:abaqus:4}
    type: {ahead: --gres=license:ansys:2}
cluster:
  slurm.conf: |
    NodeName=n[1-2] CPUs=8 RealMemory=8000 Gres=license:abaqus:4,license:ansys:2
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    GresTypes=license
    SelectTypeParameters=CR_Core_Memory
    # The main scheduler is to test both jobs, one right after the other.
    SchedulerParameters=bf_min_prio_reserve=4294967294,bf_interval=-1,sched_interval=1
  releasable.conf: |
    GresName=license:abaqus Server=None MinRunTime=10:00
    GresName=license:ansys Server=None MinRunTime=10:00
steps:
  - sbatch: -J on1 -w n1 --mem=100 --gres=license:abaqus:4,license:ansys:2
  - sbatch: -J on2 -w n2 --mem=7000 --gres=license:abaqus:2,license:ansys:2
  - sbatch: -J brief -w n2 --mem=100 --gres=license:abaqus:2
  - expect: {on1: running, on2: running, brief: running}
  - sbatch: -J ahead -p <holders.partition> --mem=2000 <difference.ahead>
  - sbatch: -J behind -p <holders.partition> --mem=2000 --gres=license:abaqus:2
  - expect:
      ahead: {is: pending, record: {cause: <holders.cause>}}
      behind: {is: pending, record: {cause: <holders.cause>}}

  # Two tokens are free on n2 now, and only memory stops `behind`.
  - finish: brief
  - expect:
      ahead: {is: pending, record: {cause: <holders.cause>}}
      behind: {is: pending, phase: none}
