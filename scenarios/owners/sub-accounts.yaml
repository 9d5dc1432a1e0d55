version: 1
name: a sub-account owns a part of its parent's share, and rank decides over the rest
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
    LicenseName=abaqus Server=None Owners=eng:60%,crash:40,nvh:20
  sacctmgr: |
    add account eng,nvh
    add account crash,cfd parent=eng
    add user alice account=crash,cfd,nvh
steps:
  - expect:
      events:
        - {event: share, account: eng, count: 60, pool: 100, times: at least 1}
        - {event: share, account: crash, parent: eng, count: 40, times: at least 1}

  # A job that cannot be preempted gets the 20 that nobody owns, and no more.
  - sbatch: -J unowned -A lab -p fixed -L abaqus:20
  - expect: {unowned: running}
  - sbatch: -J beyond -A lab -p fixed -L abaqus:1
  - sbatch: -J inside -A nvh -L abaqus:20
  - sbatch: -J guest -A lab -L abaqus:60
  - expect: {beyond: {is: pending, record: {cause: owned}}, inside: running, guest: running}
  - run: scancel <beyond>

  # cfd owns nothing itself, but is a part of eng.
  - sbatch: -J sibling -A cfd --array=1-3 -L abaqus:20
  - expect: {sibling: running, guest: {is: suspended, record: {cause: owner}}}
  - run: scancel <guest>

  - sbatch: -J child -A crash -L abaqus:40
  - expect: {child: running, sibling: {is: suspended, count: 2}}
  - sbatch: -J over -A crash -L abaqus:20
  - expect: {over: pending, sibling: {is: running, count: 1}}
    for: 2
  - run: scancel <over>

  - sbatch: -J urgent -A cfd -p urgent -L abaqus:20
  - expect:
      urgent: running
      sibling: suspended
      child: &untouched {is: running, stops: 0}
      inside: *untouched
