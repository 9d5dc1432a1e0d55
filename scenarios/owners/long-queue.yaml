version: 1
name: an owner's job starts from behind a long queue for tokens, but not from behind one for cores
description: |
  The scheduler has Slurm's defaults but for one. The queue is longer than either scheduler looks at once:
  100 jobs for the main one, and 500 for backfill. partition_job_depth cuts the full pass short,
  as max_sched_time does with thousands of jobs.
cluster:
  slurm.conf: |
    AccountingStorageType=accounting_storage/slurmdbd
    AccountingStorageEnforce=associations
    SchedulerParameters=batch_sched_delay=3,sched_min_interval=2,sched_interval=60,bf_interval=30,partition_job_depth=300
    NodeName=n1 CPUs=16 RealMemory=8000
    PartitionName=main Nodes=ALL PriorityTier=2 PreemptMode=SUSPEND Default=YES
    Licenses=abaqus:100
  releasable.conf: |
    LicenseName=abaqus Server=None Owners=crash:60,nvh:40
  sacctmgr: |
    add account crash,nvh
    add user alice account=crash,nvh
steps:
  - sbatch: -J borrower -A nvh -t 60 -L abaqus:100
  - expect: {borrower: running}
  - sbatch: -J wide -A nvh -t 60 -n 16
    script: sleep 1
  - sbatch: -J behind -A crash -t 120 -L abaqus:60
  - expect: {wide: pending, behind: pending, borrower: {is: running, stops: 0}}
    for: 6
  - run: scancel <wide> <behind>

  - run: seq 600 | xargs -P 2 -I{} sbatch -Q -A nvh -t 60 -L abaqus:50 -o /dev/null --wrap true
    user: alice
    within: 300
  - sbatch: -J owner -A crash -t 60 -L abaqus:60
  - expect: {owner: {is: running, wait: at most 10}, borrower: suspended}
  - run: scancel --state=PENDING

  - {edit: slurm.conf, replace: bf_interval=30, with: "bf_interval=30,bf_licenses"}
  - reconfigure: slurmctld
  - run: releasable doctor --strict
    status: 1
    output: bf_licenses
