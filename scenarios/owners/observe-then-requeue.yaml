version: 1
name: Mode=Observe logs what an owner would take back, and a REQUEUE borrower gets its own mode
cluster:
  slurm.conf: |
    AccountingStorageType=accounting_storage/slurmdbd
    AccountingStorageEnforce=associations
    NodeName=n1 CPUs=16 RealMemory=8000
    PartitionName=main Nodes=ALL PriorityTier=2 PreemptMode=SUSPEND Default=YES
    PartitionName=spare Nodes=ALL PriorityTier=2 PreemptMode=REQUEUE
    Licenses=abaqus:100
  releasable.conf: |
    Mode=Observe
    LicenseName=abaqus Server=None Owners=crash:60,nvh:40
  sacctmgr: |
    add account crash,nvh
    add user alice account=crash,nvh
steps:
  - sbatch: -J kept -A nvh -L abaqus:40
  - sbatch: -J borrower -A nvh -p spare -L abaqus:60
  - expect: {kept: running, borrower: running}
  - sbatch: -J owner -A crash -L abaqus:60
  - expect:
      owner: pending
      borrower: {is: running, restarts: 0}
      events: {event: observe, job: owner, cause: owner, owner: crash, victims: [borrower], times: 1}
    for: 3

  - {edit: releasable.conf, replace: Observe, with: Enforce}
  - reconfigure: slurmctld
  - expect: {owner: running, borrower: {is: pending, restarts: 1}, kept: {is: running, stops: 0}}
  - finish: owner
  - expect: {borrower: {is: running, restarts: 1}}
