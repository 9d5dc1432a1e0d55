version: 1
name: a victim's Slurm command is not stopped in the middle of a request
description: It would time out when it continues. A slurmd that is slow to answer stretches the request.
requires: [hosts]
cluster:
  slurm.conf: |
    NodeName=n[1-2] CPUs=4 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
    ProctrackType=proctrack/linuxproc_releasable
    MessageTimeout=60
  releasable.conf: |
    LicenseName=abaqus Server=None
steps:
  - run: kill -STOP "$(pgrep -x slurmd)"
    host: n2
  - sbatch: -J low -w n1 -L abaqus:10
    user: root # in an unprivileged container, slurmstepd cannot see another user's sockets
    script: |
      SLURMD_NODENAME=n2 scontrol show slurmd
      solver
  - expect:
      command: {run: pgrep -x scontrol, host: n1}
  - sbatch: -J urgent -p urgent -w n1 -L abaqus:10
  - expect: {urgent: held, low: {state: SUSPENDED}}
    for: 4
  - run: kill -CONT "$(pgrep -x slurmd)"
    host: n2
  - expect: {urgent: running, low: suspended}
  - finish: urgent
  # The stop may have come between the answer and its printing.
  - expect: {low: {is: running, output: Active Steps}}
