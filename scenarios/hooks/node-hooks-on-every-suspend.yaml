version: 1
name: node hooks run for cores and for an operator, but not for a user's signal or a job without tokens
variants:
  tokens: [license, gres]
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=8 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
    ProctrackType=proctrack/linuxproc_releasable
  releasable.conf: |
    LicenseName=abaqus Server=None PreSuspend=/etc/slurm/note PostResume=/etc/slurm/note
  /etc/slurm/note: |
    #!/bin/sh
    printf '%s ' "$RELEASABLE_HOOK:$RELEASABLE_JOB_NAME:$RELEASABLE_CAUSE:$RELEASABLE_OTHER_JOB" >>/shared/calls
steps:
  - sbatch: -J low -n 4 -L abaqus:10
    script: exec solver
  - sbatch: -J plain -n 4
  - expect: {low: running, plain: running}

  - run: scancel --full --signal=TSTP <low>
    user: alice
  - expect: {low: {holds: {abaqus: 0}}}
  - run: scancel --full --signal=CONT <low>
    user: alice
  - expect:
      low: {is: running, holds: {abaqus: 10}}
      file: {path: calls, exists: false}

  - sbatch: -J wide -p urgent -n 8
  - expect: {wide: running, low: suspended, plain: suspended}
  - finish: wide
  - expect: {low: {is: running, phase: RUNNING}, plain: running}

  - run: scontrol suspend <low>
  - expect: {low: {is: suspended, phase: RELEASED}}
  - run: scontrol resume <low>
  - expect:
      low: running
      file:
        path: calls
        equals: >-
          PreSuspend:low:cores:<wide> PostResume:low:cores:<wide>
          PreSuspend:low:operator: PostResume:low:operator:
