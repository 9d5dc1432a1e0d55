version: 1
name: an owner's job is no borrower, and a job that cannot be preempted borrows nothing
cluster:
  slurm.conf: |
    AccountingStorageType=accounting_storage/slurmdbd
    AccountingStorageEnforce=associations
    NodeName=n1 CPUs=16 RealMemory=8000
    PartitionName=main Nodes=ALL PriorityTier=2 PreemptMode=SUSPEND Default=YES
    PartitionName=fixed Nodes=ALL PriorityTier=2 PreemptMode=OFF
    PartitionName=urgent Nodes=ALL PriorityTier=3 PreemptMode=SUSPEND
    Licenses=abaqus:100
  releasable.conf: |
    LicenseName=abaqus Server=None Owners=crash:60,nvh:40
  sacctmgr: |
    add account crash,nvh
    add user alice account=crash,nvh
steps:
  - sbatch: -J fixed -A nvh -p fixed -L abaqus:50
  - expect: {fixed: {is: pending, record: {cause: owned}}, used: {abaqus: 0}}
    for: 2
  - run: releasable status <fixed>
    output: {matches: 'share'}
  - run: scontrol update JobId=<fixed> Partition=main
  - expect: {fixed: running}
  - finish: fixed
  - expect: {fixed: completed}

  - sbatch: -J victim -A nvh -L abaqus:60
  - expect: {victim: running}
  - sbatch: -J urgent -A nvh -p urgent -L abaqus:50
  - expect: {urgent: running, victim: suspended}
  - sbatch: -J owner -A crash -L abaqus:50
  - expect: {owner: running}
  - finish: urgent
  - expect: {urgent: completed, owner: {is: running, stops: 0}, victim: {is: suspended, phase: WAITING}}
    for: 12
  - finish: owner
  - expect: {victim: {is: running, lost-work: 0}}
