version: 1
name: a hook that a restart of slurmctld cut short is run again
variants:
  tokens: [license, gres]
  signal: [TERM, KILL]
except:
  - {tokens: gres, signal: TERM}
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=8 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
  releasable.conf: |
    LicenseName=abaqus Server=None PostSuspend="/usr/local/bin/gate suspend" PreResume="/usr/local/bin/gate resume" \
      PostCancel="/usr/local/bin/gate cancel"
steps:
  - close: suspend
  - close: resume
  - close: cancel
  - sbatch: -J low -L abaqus:10
  - expect: {low: running}

  - sbatch: -J urgent -p urgent -L abaqus:10
  - expect: {gates: {suspend: 1}}
  - &restart
    - {save: slurmctld, when: {signal: KILL}}
    - {restart: slurmctld, signal: <signal>}
  - expect: {gates: {suspend: 2}, urgent: held, low: {phase: DRAINING}}
  - open: suspend
  - expect: {urgent: running}

  - finish: urgent
  - expect: {gates: {resume: 1}}
  - *restart
  - expect: {gates: {resume: 2}, low: suspended}
  - open: resume
  - expect: {low: running}

  - run: scancel <low>
  - expect: {gates: {cancel: 1}}
  - *restart
  - expect: {gates: {suspend: 2, resume: 2, cancel: 2}}
