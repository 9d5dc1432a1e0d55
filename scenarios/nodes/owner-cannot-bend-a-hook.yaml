version: 1
name: a job's owner cannot block a handover through its environment, umask or folder
description: Each of them alone would make this hook fail, or do something else.
requires: [users]
cluster:
  environment: {SLURMSTEPD_OOM_ADJ: "500"}
  slurm.conf: |
    NodeName=n1 CPUs=4 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
    ProctrackType=proctrack/linuxproc_releasable
  releasable.conf: |
    LicenseName=abaqus Server=None PreSuspend=/etc/slurm/let-go
  /etc/slurm/let-go: |
    #!/bin/bash
    set -e
    draft=$(mktemp)
    { env; id -un; echo "oom $(cat /proc/self/oom_score_adj) in $(pwd)"; } >>"$draft"
    python3 -c 'import json'
    squeue -h -j "$RELEASABLE_JOB_ID" -o %T >>"$draft"
    cp "$draft" /shared/seen
  /etc/slurm/oddly: |
    #!/bin/bash
    mkdir /shared/own /shared/gone
    printf '#!/bin/sh\nexit 1\n' | tee /shared/own/mktemp >/shared/own/start-up
    echo 'raise SystemExit(1)' >/shared/own/json.py
    chmod +x /shared/own/mktemp
    touch /shared/low.out
    env PATH=/shared/own:"$PATH" LD_PRELOAD=libm.so.6 BASH_ENV=/shared/own/start-up \
      PYTHONPATH=/shared/own TMPDIR=/shared/gone SQUEUE_STATES=nonsense 'BASH_FUNC_cp%%=() { exit 1; }' \
      RELEASABLE_SERVER=1@elsewhere MESH=fine SLURM_UMASK=0777 \
      "$@"
steps:
  - run: /etc/slurm/oddly sbatch -J low -L abaqus:10 -D /shared/gone -o /shared/low.out --wrap 'sleep 1000'
    user: alice
  - expect: {low: running}
  - run: rmdir /shared/gone
    user: alice
  - sbatch: -J urgent -p urgent -L abaqus:10
  - expect:
      urgent: running
      events: [{event: rollback, times: 0}]
      file:
        path: seen
        contains:
          - oom 0 in /tmp
          - alice
          - SUSPENDED
          - MESH=fine
          - "RELEASABLE_ENV_PATH=/shared/own:"
          - RELEASABLE_ENV_LD_PRELOAD=libm.so.6
          - RELEASABLE_ENV_BASH_ENV=/shared/own/start-up
          - "\nRELEASABLE_SERVER=\n"
        lacks: ["\nLD_PRELOAD=", "\nPATH=/shared"]
