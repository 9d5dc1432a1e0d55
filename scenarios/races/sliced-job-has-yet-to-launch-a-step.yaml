version: 1
name: a holder that is stopped before its srun has launched a step is continued until it has
description: >
  A time slice does not wait for the step, and a handover could then outlast the step's credential.
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=4 RealMemory=8000
    PartitionName=low Nodes=ALL PreemptMode=SUSPEND OverSubscribe=FORCE:2 Default=YES
    Licenses=abaqus:10
    SchedulerTimeSlice=8
    AuthInfo=cred_expire=120
  releasable.conf: |
    LicenseName=abaqus Server=None
  /etc/slurm/srun-prolog: |
    #!/bin/sh
    exec /usr/local/bin/gate launch
steps:
  - close: launch
  - sbatch: -J low -c 4 --mem 100 -L abaqus:10
    script: exec srun --prolog=/etc/slurm/srun-prolog sh -c 'echo launched; exec sleep 600'
  - expect: {gates: {launch: 1}}
  - sbatch: -J peer -c 4 --mem 100 --wrap "exec sleep 600"
  - expect: {low: {state: SUSPENDED, processes: running}, log: to stop it anew}
  - open: launch
  - expect: {low: {is: suspended, output: launched}}
