version: 1
name: wrong Owners are named with file, line and cause, and a deleted account owns nothing
cluster:
  slurm.conf: |
    AccountingStorageType=accounting_storage/slurmdbd
    AccountingStorageEnforce=associations
    NodeName=n1 CPUs=16 RealMemory=8000
    PartitionName=main Nodes=ALL PriorityTier=2 PreemptMode=SUSPEND Default=YES
    PartitionName=fixed Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:100
  releasable.conf: |
    LicenseName=abaqus Server=None Owners=crash:60,nvh:40
  sacctmgr: |
    add account crash,nvh
    add user alice account=crash,nvh
steps:
  - {edit: releasable.conf, replace: "nvh:40", with: "nvh:50"}
  - reconfigure: slurmctld
  - expect: {log: {matches: 'releasable.conf:1: .*110.*100.*last good file'}}
  - {edit: releasable.conf, replace: "nvh:50", with: "nhv:40"}
  - reconfigure: slurmctld
  - expect: {log: {matches: 'releasable.conf:1: .*nhv.*last good file'}}

  - sbatch: -J borrower -A nvh -L abaqus:100
  - expect: {borrower: running}
  - sbatch: -J owner -A crash -L abaqus:60
  - expect: {owner: running, borrower: suspended}
  - finish: [owner, borrower]
  - expect: {owner: completed, borrower: completed}

  - sbatch: -J fixed -A lab -p fixed -L abaqus:60
  - expect: {fixed: {is: pending, record: {cause: owned}}}
  # slurmdbd refuses for as long as it takes a job of the account to run.
  - expect: {command: {run: sacctmgr -i delete account crash}}
  - expect: {fixed: running, events: {event: warning, message: crash}}

  - {edit: releasable.conf, replace: "crash:60,nhv:40", with: "nvh:40"}
  - {edit: slurm.conf, replace: AccountingStorageEnforce=associations, with: ""}
  - restart: slurmctld
  - expect: {log: {matches: 'releasable.conf:1: .*AccountingStorageEnforce'}}
