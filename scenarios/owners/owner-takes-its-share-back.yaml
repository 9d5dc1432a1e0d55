version: 1
name: an owner suspends as few of a borrower's jobs as will do, and never its own
variants:
  license:
    local: {name: abaqus, pool: "Licenses=abaqus:100"}
    remote: {name: abaqus@flex, pool: ""}
cluster:
  slurm.conf: |
    AccountingStorageType=accounting_storage/slurmdbd
    AccountingStorageEnforce=associations
    NodeName=n1 CPUs=16 RealMemory=8000
    PartitionName=main Nodes=ALL PriorityTier=2 PreemptMode=SUSPEND Default=YES
    PartitionName=lowest Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND
    <license.pool>
  releasable.conf: |
    LicenseName=<license.name> Server=None Owners=crash:60,nvh:40
  sacctmgr: |
    add account crash,nvh
    add user alice account=crash,nvh
    add resource name=abaqus server=flex count=100 type=license
  license-server: {abaqus: 100}
steps:
  - sbatch: -J large -A nvh -L <license.name>:60
  - sbatch: -J small -A nvh --array=1-2 -L <license.name>:20
  - expect: {large: running, small: running}
  - sbatch: -J owner -A crash -p lowest -L <license.name>:60
  - expect:
      owner: running
      large: {is: suspended, record: {for: owner, cause: owner}}
      small: {is: running, stops: 0}
      events: {event: drain, job: large, cause: owner, account: nvh, other_account: crash}
    # The borrower outranks the owner, and still takes nothing back.
    for: 3
  - finish: owner
  - expect: {large: {is: running, stops: 1, lost-work: 0}}
  - finish: [large, small]
  - expect: {large: completed, small: completed}

  - sbatch: -J own -A crash -p lowest -L <license.name>:40
  - sbatch: -J borrowers -A nvh --array=1-3 -L <license.name>:20
  - expect: {own: running, borrowers: running}
  - sbatch: -J more -A crash -L <license.name>:20
  - expect: {more: running, borrowers: {is: suspended, count: 1}, own: {is: running, stops: 0}}
  - finish: more
  - expect: {borrowers: {is: running, lost-work: 0}, events: {event: drain, times: 2}}
