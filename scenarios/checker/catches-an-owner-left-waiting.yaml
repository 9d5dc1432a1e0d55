version: 1
name: the checker catches an owner's job that waits for a borrower
description: The plugin is given a file without Owners behind the harness's back.
breaks: stranded
cluster:
  slurm.conf: |
    AccountingStorageType=accounting_storage/slurmdbd
    AccountingStorageEnforce=associations
    NodeName=n1 CPUs=16 RealMemory=8000
    PartitionName=main Nodes=ALL PriorityTier=2 PreemptMode=SUSPEND Default=YES
    Licenses=abaqus:100
  releasable.conf: |
    LicenseName=abaqus Server=None Owners=crash:60,nvh:40
  sacctmgr: |
    add account crash,nvh
    add user alice account=crash,nvh
steps:
  - run: sed -i 's/Owners=[^ ]*//' /etc/slurm/releasable.conf && scontrol reconfigure
  - sbatch: -J borrower -A nvh -L abaqus:100
  - expect: {borrower: running}
  - sbatch: -J owner -A crash -L abaqus:60
  - expect: {owner: running}
    within: 120
