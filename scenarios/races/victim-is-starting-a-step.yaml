version: 1
name: a victim whose step is just starting on another node is stopped and resumed without a long wait
description: >
  A slurmstepd that starts while its srun is stopped waits up to six times MessageTimeout for that srun,
  and neither stops nor continues meanwhile. The second node's Prolog stretches the step's start.
requires: [hosts]
cluster:
  slurm.conf: |
    NodeName=n[1-2] CPUs=4 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
    Prolog=/etc/slurm/prolog
  releasable.conf: |
    LicenseName=abaqus Server=None
  /etc/slurm/prolog: |
    #!/bin/sh
    [ "$SLURMD_NODENAME" = n1 ] || exec /usr/local/bin/gate prolog
steps:
  - close: prolog
  # Not a solver: one that is still starting can miss SIGTSTP, and stop with its checkout.
  - sbatch: -J low -N 2 -L abaqus:10
    script: exec srun sleep 600
  - expect: {gates: {prolog: 1}}
  - sbatch: -J urgent -p urgent -w n1 -L abaqus:10
  - expect: {urgent: held}
    for: 1500ms
  - open: prolog
  - expect: {urgent: running, low: suspended}
    within: 20
  - finish: urgent
  - expect: {low: running, events: [resume low, {event: rollback, times: 0}]}
    within: 15
