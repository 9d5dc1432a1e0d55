version: 1
name: a victim takes its room under a limit back from a colleague, and never resumes over the limit
variants:
  tokens: [license, gres]
  limit:
    account: {tres: license/abaqus, set: account lab set GrpTRES, colleague: bob, reason: AssocGrpLicense}
    user: {tres: gres/license, set: qos normal set MaxTRESPerUser, colleague: alice, reason: QOSMaxGRESPerUser}
except:
  - {tokens: license, limit: user}
  - {tokens: gres, limit: account}
cluster:
  slurm.conf: |
    AccountingStorageType=accounting_storage/slurmdbd
    AccountingStorageEnforce=limits
    AccountingStorageTRES=<limit.tres>
    NodeName=n1 CPUs=8
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:16
  releasable.conf: |
    LicenseName=abaqus Server=None
  sacctmgr: |
    add account other
    add user bob Account=other
steps:
  - run: sacctmgr -i modify <limit.set>=<limit.tres>=10
  - sbatch: -J low -L abaqus:10
  - expect: {low: running}

  # The pool has enough, and a limit alone suspends nobody.
  - sbatch: -J urgent -p urgent -L abaqus:4
  - expect: {urgent: {reason: <limit.reason>}}
  - expect: {urgent: pending, low: {is: running, stops: 0}}
    for: 3

  # Now it needs a victim. The smaller job would give it tokens, but no room.
  - sbatch: -J stranger -A other -L abaqus:6
    user: bob
  - expect: {urgent: running, low: suspended, stranger: {is: running, stops: 0}}

  - sbatch: -J colleague -A lab -L abaqus:2
    user: <limit.colleague>
  - expect: {colleague: running}
  - finish: [stranger, urgent]
  - expect:
      low: running
      colleague: suspended
      events: [{event: drain, job: colleague, cause: reclaimed, other: low}, resume low]
  - run: scontrol resume <colleague>
    status: failure
  - expect: {colleague: suspended}
    for: 2

  - run: sacctmgr -i modify <limit.set>=<limit.tres>=12
  - expect: {low: running, colleague: {is: running, lost-work: 0}}
