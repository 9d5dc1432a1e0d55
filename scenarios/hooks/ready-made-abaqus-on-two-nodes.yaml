version: 1
name: the shipped Abaqus hook gives one order, and every rank runs until it is carried out
cluster:
  slurm.conf: |
    NodeName=n[1-2] CPUs=8 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
    ProctrackType=proctrack/linuxproc_releasable
  releasable.conf: |
    LicenseName=abaqus Server=None PreSuspend="/etc/slurm/hooks/abaqus-control /etc/slurm/slow-abaqus" \
      PostResume="/etc/slurm/hooks/abaqus-control /etc/slurm/slow-abaqus"
  /etc/slurm/hooks/abaqus-control: {shipped: hooks/abaqus-control}
  /etc/slurm/slow-abaqus: |
    #!/bin/sh
    exec gate "$1" abaqus "$@"
steps:
  - sbatch: -J low -N 2 -L abaqus:10
    env: {ABAQUS_JOB: left wing}
    script: |
      srun solver --tokens "" &
      solver --lets-go command --job "$ABAQUS_JOB"
  - expect: {low: {is: running, solvers: 3}}

  - close: suspend
  - sbatch: -J urgent -p urgent -L abaqus:10
  - expect:
      gates: {suspend: 1}
      low: {processes: running, stops: 0}
    for: 2
  - open: suspend
  - expect: {urgent: running, low: suspended}

  - finish: urgent
  - expect:
      low: {is: running, holds: {abaqus: 10}}
      gates: {suspend: 1, resume: 1}
