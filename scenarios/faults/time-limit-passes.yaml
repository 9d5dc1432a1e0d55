version: 1
name: a victim's time limit does not strike in any phase, and a borrower's gives the tokens back
description: Slurm looks at time limits every 30 s, so one cluster has a victim in each phase.
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=12 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=a:10,b:10,c:10,d:10
  releasable.conf: |
    LicenseName=a Server=None PostSuspend="/usr/local/bin/gate drain"
    LicenseName=b,c Server=None
    LicenseName=d Server=None PreResume="/usr/local/bin/gate resume"
steps:
  - sbatch: -J draining -t 1 -L a:10
  - sbatch: -J released -t 1 -L b:10
  - sbatch: -J waiting -t 1 -L c:10
  - sbatch: -J reacquiring -t 1 -L d:10
  - expect: {draining: running, released: running, waiting: running, reacquiring: running}
  - run: |
      for job in <draining> <released> <waiting> <reacquiring>; do
        scontrol update JobId=$job EndTime=now+10 || exit
      done

  - close: [drain, resume]
  - sbatch: -J held -p urgent -L a:10
  - sbatch: -J brief -p urgent -L c:5,d:10
  - expect: {brief: running}
  - sbatch: -J borrower -p urgent -t 1 -L b:10,c:5
  - expect: {borrower: running}
  - finish: brief
  - expect:
      draining: {phase: DRAINING}
      released: {phase: RELEASED}
      waiting: {phase: WAITING}
      reacquiring: {phase: REACQUIRING}

  # The borrower's limit comes after all of theirs.
  - run: scontrol update JobId=<borrower> EndTime=now+10
  - expect: {borrower: timeout}
    within: 60
  - expect: {draining: suspended, released: running, waiting: running, reacquiring: suspended}
  - open: [drain, resume]
  - finish: held
  - expect:
      draining: running
      reacquiring: running
      used: {a: 10, b: 10, c: 10, d: 10}
      log: {lacks: ["error: releasable", underflow]}
