version: 1
name: a QOS takes tokens only from those that it may preempt, whatever its priority
cluster:
  slurm.conf: |
    AccountingStorageType=accounting_storage/slurmdbd
    PreemptType=preempt/qos
    NodeName=n1 CPUs=8 RealMemory=8000
    PartitionName=all Nodes=ALL Default=YES OverSubscribe=FORCE:1
    Licenses=abaqus:10
  releasable.conf: |
    LicenseName=abaqus Server=None
  sacctmgr: |
    add qos safe Priority=1
    add qos low Priority=2
    add qos urgent Priority=3 Preempt=low
    modify account lab set QOS=safe,low,urgent DefaultQOS=low
steps:
  - sbatch: -J safe --qos=safe -L abaqus:5
  - sbatch: -J low --qos=low -L abaqus:5
  - expect: {safe: running, low: running}

  - sbatch: -J too-large --qos=urgent -L abaqus:6
  - expect: {too-large: {is: pending, record: {cause: no-victims}}}
  - run: scancel <too-large>
  - sbatch: -J urgent --qos=urgent -L abaqus:5
  - expect: {urgent: running, low: suspended, safe: {is: running, stops: 0}}
