version: 1
name: an owner's handover goes on after a restart in each of its phases
cluster:
  slurm.conf: |
    AccountingStorageType=accounting_storage/slurmdbd
    AccountingStorageEnforce=associations
    NodeName=n1 CPUs=16 RealMemory=8000
    PartitionName=main Nodes=ALL PriorityTier=2 PreemptMode=SUSPEND Default=YES
    Licenses=abaqus:100
  releasable.conf: |
    LicenseName=abaqus Server=None Owners=crash:60,nvh:40 \
      PostSuspend="/usr/local/bin/gate drain" PreResume="/usr/local/bin/gate resume"
  sacctmgr: |
    add account crash,nvh
    add user alice account=crash,nvh
steps:
  - close: [drain, resume]
  - sbatch: -J borrower -A nvh -L abaqus:100
  - expect: {borrower: running}
  - sbatch: -J early -A crash -L abaqus:30
  - expect: {early: held, borrower: {phase: DRAINING}, gates: {drain: 1}}
  - restart: slurmctld
  - open: drain
  - sbatch: -J late -A crash -L abaqus:30
  - expect: &lent {early: running, late: running, borrower: {is: suspended, phase: RELEASED}}
    within: 60
  - restart: slurmctld
  - expect: *lent
    for: 2

  - finish: early
  - expect: &waits {late: running, borrower: {is: suspended, phase: WAITING}}
  - restart: slurmctld
  - expect: *waits
    for: 2

  - finish: late
  - expect: {borrower: {phase: REACQUIRING}, gates: {resume: 1}}
  - restart: slurmctld
  - open: resume
  - expect:
      borrower: {is: running, stops: 1, lost-work: 0}
      early: &undisturbed {is: completed, stops: 0, restarts: 0}
      late: *undisturbed
