version: 1
name: under stepmgr a victim is not stopped between creating a step and launching it
description: >
  Only the stepmgr knows of that step. The job's next step waits from then on, and goes ahead when
  the handover is called off.
requires: <srun.needs>
variants:
  srun:
    is-woken: {needs: [before-slurm-26.05], within: 30}
    tries-again: {needs: [slurm-26.05], within: 90}
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=4 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
    ProctrackType=proctrack/linuxproc_releasable
    PrologFlags=Contain
    AuthInfo=cred_expire=120
  releasable.conf: |
    LicenseName=abaqus Server=None
  /etc/slurm/srun-prolog: |
    #!/bin/sh
    exec /usr/local/bin/gate launch
steps:
  - close: launch
  - sbatch: -J low --stepmgr -L abaqus:10
    script: srun --prolog=/etc/slurm/srun-prolog solver
  - expect: {gates: {launch: 1}}
  - sbatch: -J withdrawn -p urgent -L abaqus:10
  - expect: {withdrawn: held, low: {state: RUNNING, phase: DRAINING, stops: 0}}
    for: 3
  - run: srun --jobid <low> --overlap -vv touch next-step 2>srun.log
    user: alice
    background: true
  - expect:
      file: [{path: srun.log, contains: requesting job}, {path: next-step, exists: false}]
    for: 3
  - run: scancel <withdrawn>
  - expect: {file: {path: next-step, exists: true}, low: {stops: 0}}
    within: <srun.within>

  - sbatch: -J urgent -p urgent -L abaqus:10
  - expect: {urgent: held}
  - open: launch
  - expect: {urgent: running, low: suspended}
  - finish: [urgent, low]
  - expect: {low: completed, events: [{event: rollback, times: 0}]}
