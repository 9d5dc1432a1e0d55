version: 1
name: shares follow a reconfigure, and shrink in proportion to outside use
cluster:
  slurm.conf: |
    AccountingStorageType=accounting_storage/slurmdbd
    AccountingStorageEnforce=associations
    NodeName=n1 CPUs=16 RealMemory=8000
    PartitionName=main Nodes=ALL PriorityTier=2 PreemptMode=SUSPEND Default=YES
    Licenses=abaqus:100
  releasable.conf: |
    LicenseName=abaqus Server=27000@ctl PollInterval=1 Owners=crash:60,nvh:40
  sacctmgr: |
    add account crash,nvh
    add user alice,bob account=crash,nvh
steps:
  - sbatch: -J first -A crash --array=1-3 -L abaqus:20
  - sbatch: -J inside -A nvh -L abaqus:40
    user: bob
  - expect: {first: running, inside: running}
  - sbatch: -J over -A nvh -L abaqus:20
    user: bob
  - expect: {over: pending}
    for: 2
  - {edit: releasable.conf, replace: "crash:60,nvh:40", with: "crash:40,nvh:60"}
  - reconfigure: slurmctld
  - expect: {over: running, first: {is: suspended, count: 1}, events: {event: drain, times: 1}}
    for: 3
  - finish: [first, inside, over]
  - expect: {first: completed, inside: completed, over: completed}

  - {desktop: pc7, holds: {abaqus: 50}}
  - expect:
      events:
        - {event: share, account: crash, count: 20, pool: 50, times: 1}
        - {event: share, account: nvh, count: 30, pool: 50, times: 1}
  - sbatch: -J kept -A crash -L abaqus:20
  - sbatch: -J borrower -A crash -L abaqus:30
  - expect: {kept: running, borrower: running}
  - sbatch: -J owner -A nvh -L abaqus:30
    user: bob
  - expect: {owner: running, borrower: suspended}
  # It would fit in the share of a whole pool.
  - sbatch: -J more -A nvh -L abaqus:10
    user: bob
  - expect: {more: pending, kept: {is: running, stops: 0}, events: {event: drain, times: 2}}
    for: 3
  - {desktop: pc7, holds: {}}
  - expect: {more: running, borrower: {is: running, lost-work: 0}}
