version: 1
name: a victim is not stopped between creating a step and launching it
description: >
  Its srun would come back to an expired credential. srun's own --prolog stretches that moment.
  With shared cores it is gang scheduling that wants to suspend the victim.
variants:
  cores: {own: "1", shared: "4"}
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
    script: srun --prolog=/etc/slurm/srun-prolog sh -c 'echo launched; until [ -e done ]; do sleep 0.2; done'
  - expect: {gates: {launch: 1}}
  - sbatch: -J urgent -p urgent -c <cores> -L abaqus:10
  - expect: {urgent: held, low: {state: RUNNING, phase: DRAINING, stops: 0}}
    for: 6
  - open: launch
  - expect: {urgent: running, low: {is: suspended, output: launched}}
  - run: touch /shared/done
  - finish: urgent
  - expect: {low: completed, events: [{event: rollback, times: 0}]}
