version: 1
name: a job that a limit stops suspends nobody, and preempts once the limit is lifted
variants:
  tokens: [license, gres]
cluster:
  slurm.conf: |
    AccountingStorageType=accounting_storage/slurmdbd
    AccountingStorageEnforce=limits
    NodeName=n1 CPUs=4
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
    SchedulerParameters=bf_interval=1
  releasable.conf: |
    LicenseName=abaqus Server=None
  sacctmgr: |
    modify account lab set GrpTRES=cpu=2
steps:
  - sbatch: -J low -n 2 -L abaqus:10
  - expect: {low: running}
  - sbatch: -J urgent -p urgent -n 2 -L abaqus:10
    user: bob
  - expect: {urgent: {reason: AssocGrpCpuLimit}}
  - expect:
      urgent: pending
      low: {is: running, stops: 0}
    for: 3

  - run: sacctmgr -i modify account lab set GrpTRES=cpu=4
  - expect: {urgent: running, low: suspended}
