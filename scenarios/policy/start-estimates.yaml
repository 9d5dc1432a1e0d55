version: 1
name: asking when a job would start moves nothing, and promises no lent token twice
variants:
  tokens: [license, gres]
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=8 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
    SchedulerParameters=bf_interval=1,bf_licenses
  releasable.conf: |
    LicenseName=abaqus Server=None
  /etc/slurm/minutes-until: |
    #!/bin/sh
    echo "$((($1 - $(date +%s) + 30) / 60))"
steps:
  - sbatch: -J low -t 10 -L abaqus:10
  - expect: {low: running}
  - run: sbatch --test-only -p urgent -L abaqus:10 --wrap solver
    user: alice
    status: any
  - expect:
      low: {is: running, stops: 0}
      events: [{event: drain, times: 0}]
    for: 1

  - sbatch: -J urgent -p urgent -t 60 -L abaqus:10
  - expect: {urgent: running}
  - sbatch: -J next -t 5 -L abaqus:10
  # The victim's time limit ends first, but the tokens are the urgent job's for an hour.
  - expect:
      next: pending
      used: {abaqus: 10}
      command:
        run: /etc/slurm/minutes-until "$(SLURM_TIME_FORMAT=%s squeue --start -h -j <next> -o %S)"
        output: {matches: '\A(59|6\d|7\d)\s*\Z'}
    within: 10
