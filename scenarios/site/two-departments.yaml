version: 1
name: the two departments of the manual lend tokens, and take them back
requires: [users]
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=8
    SelectType=select/cons_tres_releasable
    PreemptType=preempt/partition_prio
    PreemptMode=SUSPEND,GANG
    Licenses=abaqus:100
    PartitionName=batch Nodes=ALL Default=YES
    AccountingStorageType=accounting_storage/slurmdbd
    AccountingStorageEnforce=associations
  releasable.conf: |
    LicenseName=abaqus Server=27000@ctl Owners=crash:60,nvh:30%
  sacctmgr: |
    add account crash,nvh
    add user bob account=crash
    add user alice account=nvh
steps:
  - run: releasable doctor --nodes NONE --json
    output: '"findings": []'

  - sbatch: -J borrowers -A nvh --array=1-5 -L abaqus:20
  - expect:
      borrowers: running
      command:
        run: releasable status
        output: |-
          OWNER  PARENT  RESOURCE        SHARE  USED  LENT  BORROWED
          crash  -       license/abaqus  60     0     60    0
          nvh    -       license/abaqus  30     100   0     70

  - sbatch: -J owner -A crash -L abaqus:50
    user: bob
  - expect:
      owner: running
      borrowers: {is: suspended, count: 3}
      command:
        run: releasable status
        output: |-
          OWNER  PARENT  RESOURCE        SHARE  USED  LENT  BORROWED
          crash  -       license/abaqus  60     50    0     0
          nvh    -       license/abaqus  30     40    0     10
  - run: releasable status $(squeue -h -t SUSPENDED -o %i | head -1)
    user: alice
    output:
      - "Suspended: it borrowed the tokens of another account, which takes its share back."
      - Its account, nvh, owns 30 of license/abaqus and uses 40.
  - run: releasable status --prometheus
    output: 'releasable_owner_borrowed_tokens{resource="license/abaqus",account="nvh"} 10'

  - sbatch: -J beyond -A crash -L abaqus:30
    user: bob
  - expect: {beyond: {is: pending, phase: PENDING}, borrowers: {is: running, count: 2}}
  - run: scancel <beyond>
  - finish: owner
  - expect: {borrowers: {is: running, lost-work: 0}}

  - run: sacctmgr -i add account front parent=crash
  - edit: releasable.conf
    replace: nvh:30%
    with: nvh:30%,front:61,carsh:1
  - run: releasable doctor --nodes NONE
    status: 1
    output: ["add up to 61, and crash owns 60", "Did you mean crash?"]
