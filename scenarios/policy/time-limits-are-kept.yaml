version: 1
name: neither a hold of 30 s nor a suspension longer than its limit costs a job any of its time limit
variants:
  tokens: [license, gres]
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=8 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=middle Nodes=ALL PriorityTier=2 PreemptMode=SUSPEND
    PartitionName=urgent Nodes=ALL PriorityTier=3 PreemptMode=OFF
    Licenses=abaqus:10
  releasable.conf: |
    LicenseName=abaqus Server=None ReleaseDelay=30
  /etc/slurm/time-left: |
    #!/bin/sh
    echo "$(($(SLURM_TIME_FORMAT=%s squeue -h -j "$1" -o %e) - $(date +%s)))"
steps:
  - sbatch: -J low -t 1 -L abaqus:10
  - expect: {low: running}
  - sbatch: -J middle -p middle -t 1 -L abaqus:10
  - expect:
      middle: running
      events: [{event: launch, job: middle, held_seconds: at least 30}]
    within: 45
  - run: /etc/slurm/time-left <middle>
    output: &over-half {matches: '\A([45]\d|6[01])\s*\Z'}

  # A later suspend must not count the hold as run time.
  - sbatch: -J urgent -p urgent -L abaqus:10
  - expect: {urgent: running, middle: suspended}
    within: 45
  - finish: urgent
  - expect: {middle: running}
  - run: /etc/slurm/time-left <middle>
    output: *over-half

  - finish: middle
  - expect:
      low: running
      events: [{event: resume, job: low, suspended_seconds: at least 61}]
  - run: /etc/slurm/time-left <low>
    output: *over-half
