version: 1
name: a QOS suspends a job on a partition with OverSubscribe=YES, and the controller survives
description: >
  Before Slurm 26.05.3, cons_tres reads the core bitmap of a row that has never held a job.
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=4 RealMemory=8000
    PartitionName=all Nodes=ALL Default=YES OverSubscribe=YES
    Licenses=abaqus:10
    PreemptType=preempt/qos
    AccountingStorageType=accounting_storage/slurmdbd
  sacctmgr: |
    add qos low Priority=1 PreemptMode=suspend
    add qos urgent Priority=2 Preempt=low
    modify account lab set QOS+=low,urgent
  releasable.conf: |
    LicenseName=abaqus Server=None
steps:
  - sbatch: -J low --qos low -c 4 -L abaqus:10
  - expect: {low: running}
  - sbatch: -J urgent --qos urgent -c 4 -L abaqus:10
  - expect: {urgent: running, low: suspended}
  - finish: urgent
  - expect: {low: {is: running, lost-work: 0}}
