version: 1
name: a victim that is kept from creating steps can still be cancelled
description: >
  The job looks to Slurm as if its PrologSlurmctld were running, and Slurm sends such a job no kill.
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=4 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
    AuthInfo=cred_expire=60
  releasable.conf: |
    LicenseName=abaqus Server=None
  /etc/slurm/srun-prolog: |
    #!/bin/sh
    exec /usr/local/bin/gate launch
steps:
  - close: launch
  - sbatch: -J low -L abaqus:10
    script: trap '' TERM; srun --prolog=/etc/slurm/srun-prolog true; exec sleep 600
  - expect: {gates: {launch: 1}}
  - sbatch: -J urgent -p urgent -L abaqus:10
  - expect: {urgent: held, low: {state: RUNNING, phase: DRAINING}}
    for: 1
  - run: scancel <low>
  - expect: {low: {is: cancelled, output: CANCELLED AT}, urgent: running}
