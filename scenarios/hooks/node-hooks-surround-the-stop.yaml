version: 1
name: on each node, PreSuspend ends before any process stops and PostResume runs after they continue
cluster:
  slurm.conf: |
    NodeName=n[1-2] CPUs=8 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
    ProctrackType=proctrack/linuxproc_releasable
  releasable.conf: |
    LicenseName=abaqus Server=None PreSuspend="/etc/slurm/tell suspend" PostResume="/etc/slurm/tell resume"
  # A stopped solver cannot answer, so the order works only at the right moment.
  /etc/slurm/tell: |
    #!/bin/sh
    exec gate "$1-$RELEASABLE_NODE" abaqus "$1" "job=part-$RELEASABLE_NODE"
steps:
  - sbatch: -J low -N 2 -L abaqus:10
    script: srun sh -c 'exec solver --lets-go command --tokens abaqus:5 --job part-$SLURMD_NODENAME'
  - expect:
      low: {is: running, solvers: 2, holds: {abaqus: 10}}

  - close: suspend-n1
  - close: suspend-n2
  - sbatch: -J urgent -p urgent -L abaqus:10
    script: solver --when-refused die
  - expect:
      gates: {suspend-n1: 1, suspend-n2: 1}
      low: {state: SUSPENDED, processes: running, stops: 0}
      urgent: held
    for: 2
  - open: suspend-n1
  - expect:
      low: {phase: DRAINING, holds: {abaqus: 5}}
      urgent: held
    for: 2
  - open: suspend-n2
  - expect: {urgent: running, low: suspended}

  - finish: urgent
  - expect:
      urgent: completed
      low: {is: running, holds: {abaqus: 10}, lost-work: 0}
      gates: {suspend-n1: 1, suspend-n2: 1, resume-n1: 1, resume-n2: 1}
      log:
        - {of: n1, matches: 'PreSuspend \S+ suspend for JobId=<low> exited with status 0 after [\d.]+ s'}
        - {of: n2, matches: 'PostResume \S+ resume for JobId=<low> exited with status 0 after [\d.]+ s'}
