version: 1
name: no rank takes tokens from an account that is within its share
cluster:
  slurm.conf: |
    AccountingStorageType=accounting_storage/slurmdbd
    AccountingStorageEnforce=associations
    NodeName=n1 CPUs=16 RealMemory=8000
    PartitionName=main Nodes=ALL PriorityTier=2 PreemptMode=SUSPEND Default=YES
    PartitionName=lowest Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND
    PartitionName=urgent Nodes=ALL PriorityTier=3 PreemptMode=SUSPEND
    Licenses=abaqus:100
  releasable.conf: |
    LicenseName=abaqus Server=None Owners=crash:60,nvh:40
  sacctmgr: |
    add account crash,nvh
    add user alice account=crash,nvh
steps:
  - sbatch: -J theirs -A crash -p lowest -L abaqus:60
  - sbatch: -J kept -A nvh -L abaqus:40
  - expect: {theirs: running, kept: running}
  - sbatch: -J urgent -A nvh -p urgent -L abaqus:20
  - expect: {urgent: running, kept: suspended, theirs: {is: running, stops: 0}}
  - finish: [urgent, theirs]
  - expect: {kept: running, theirs: completed}

  # With its colleague, nvh is over its share, and rank decides against an account without one.
  - sbatch: -J colleague -A nvh -p lowest -L abaqus:40
  - expect: {colleague: running}
  - sbatch: -J guest -A lab -p urgent -L abaqus:60
  - expect: {guest: running, colleague: suspended}
  - finish: [guest, colleague]
  - expect: {colleague: completed}

  - sbatch: -J late -A lab -p urgent -L abaqus:70
  - expect: {late: {is: pending, record: {cause: owned}}, kept: {is: running, stops: 1}}
    for: 3
