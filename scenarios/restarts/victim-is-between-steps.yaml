version: 1
name: a victim that is kept from creating steps at a reconfigure can create them afterwards
description: >
  For a few seconds after its last step the job's CPUs look busy, and Slurm saves that.
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=4 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
    AuthInfo=cred_expire=60
  releasable.conf: |
    LicenseName=abaqus
  /etc/slurm/srun-prolog: |
    #!/bin/sh
    exec /usr/local/bin/gate launch
steps:
  - close: [launch, second]
  - sbatch: -J low -L abaqus:10
    script: srun --prolog=/etc/slurm/srun-prolog true && touch ended && /usr/local/bin/gate second srun true
  - expect: {gates: {launch: 1}}
  - sbatch: -J urgent -p urgent -L abaqus:10
  - expect: {urgent: held, low: {state: RUNNING, phase: DRAINING}}
  - open: launch
  - run: until [ -e ended ]; do sleep 0.1; done; sleep 0.5; scontrol reconfigure
  - expect: {urgent: running, low: suspended}
  - finish: urgent
  - expect: {low: {state: RUNNING, phase: RUNNING}}
  - open: second
  - expect: {low: completed}
