version: 1
name: under stepmgr no step starts in a suspended job, and its time limits wait for it
description: >
  The steps come from outside the job, as from an salloc's shell, so no stop holds them back. The
  suspension goes on past the job's time limit, and that of its first step.
requires: <srun.needs>
variants:
  srun:
    is-woken: {needs: [hosts, before-slurm-26.05]}
    tries-again: {needs: [hosts, slurm-26.05]}
times:
  minutes: {usual: 1, emulated: 2}
cluster:
  slurm.conf: |
    NodeName=n[1-2] CPUs=4 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
    ProctrackType=proctrack/linuxproc_releasable
    PrologFlags=Contain
    SlurmctldParameters=enable_stepmgr
  releasable.conf: |
    LicenseName=abaqus Server=None PreSuspend="/usr/local/bin/gate hook"
steps:
  - sbatch: -J low -N 2 -t <minutes> -L abaqus:10
    script: srun -N 1 -w n2 -t <minutes> solver
  - expect: {low: running}
  - run: date -d '<minutes> minutes' +%s > limits-pass
  - close: hook
  - sbatch: -J urgent -p urgent -L abaqus:10
  - expect: {gates: {hook: 2}}
  - run: srun --jobid <low> --overlap -N 1 -w n2 -vv touch ran-in-hook 2>srun.log
    user: alice
    background: true
  - expect: {file: {path: srun.log, contains: requesting job}}
    for: 1
  - open: hook
  - expect: {urgent: running, low: suspended}
  - run: srun --jobid <low> --overlap -N 1 -w n1 touch ran-suspended
    user: alice
    background: true
  - expect:
      low: suspended
      command: {run: "ls ran-*", status: failure}
    for: 61
  - expect:
      low: suspended
      command:
        - {run: 'test $EPOCHSECONDS -gt $(< limits-pass)'}
        - {run: "ls ran-*", status: failure}

  - finish: urgent
  - expect:
      low: {is: running, lost-work: 0, stops: 1, output: {lacks: TIME LIMIT}}
  # One that tries again by itself does so only after the job's minute is used up.
  - expect: {command: {run: ls ran-in-hook ran-suspended}}
    when: {srun: is-woken}
  - run: srun --jobid <low> --overlap -N 2 true
    user: alice
  - finish: low
  - expect: {low: completed}
