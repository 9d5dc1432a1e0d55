version: 1
name: each job is held to the limit that its QOS gives it, and a requeued victim makes room too
cluster:
  slurm.conf: |
    AccountingStorageType=accounting_storage/slurmdbd
    AccountingStorageEnforce=limits
    AccountingStorageTRES=license/abaqus
    NodeName=n1 CPUs=4
    PartitionName=scavenger Nodes=ALL PriorityTier=1 PreemptMode=REQUEUE
    PartitionName=low Nodes=ALL PriorityTier=2 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=3 PreemptMode=OFF
    Licenses=abaqus:10
  releasable.conf: |
    LicenseName=abaqus Server=None
  sacctmgr: |
    add qos double LimitFactor=2
    add qos own
    modify account lab set QOS=normal,double,own DefaultQOS=normal
steps:
  - run: |
      sacctmgr -i modify account lab set GrpTRES=license/abaqus=5 &&
      sacctmgr -i modify qos own set GrpTRES=license/abaqus=10
  - sbatch: -J scavenger -p scavenger --qos=own -n 4 -L abaqus:10
  - expect: {scavenger: running}
  - sbatch: -J low -L abaqus:5
  - expect: {low: running, scavenger: {is: pending, restarts: 1}}
  - run: scancel <scavenger>

  - sbatch: -J urgent -p urgent --qos=double -L abaqus:6
  - expect: {urgent: running, low: suspended}
  - sbatch: -J doubled -p urgent --qos=double -L abaqus:1
  - expect: {doubled: running}
  # The pool has room for the victim, and so has the other job's limit.
  - finish: urgent
  - expect: {low: {is: suspended, record: {cause: limit}}}

  - sbatch: -J overrides -p urgent --qos=own -L abaqus:1
  - expect: {overrides: running}
  - finish: doubled
  - expect: {doubled: completed}
  - expect: {low: {is: suspended, record: {cause: limit}}}
    for: 2
  - finish: overrides
  - expect: {low: {is: running, lost-work: 0}}
