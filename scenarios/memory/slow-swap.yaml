version: 1
name: a slow move to swap may pass ReleaseTimeout, and one that stands still is given up
description: >
  The kernel throttles no write to swap. So the scenario takes the steps' lock, and moves the memory
  itself, a little at a time, for 45 s.
requires: [cgroup-v2]
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=4 RealMemory=1000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
    SelectTypeParameters=CR_Core_Memory
    ProctrackType=proctrack/cgroup_releasable
  releasable.conf: |
    LicenseName=abaqus Server=None LendMemory=yes ReleaseTimeout=30
  /usr/local/bin/job-cgroup: {copy: job-cgroup}
  /usr/local/bin/trickle: |
    #!/bin/bash
    flock 9
    gate trickle
    for _ in {1..9}; do sleep 5; echo 2M >&9; done
    gate done
steps:
  - sbatch: -J low -L abaqus:10 --mem 800
    script: solver --memory 200
  - expect: {low: running}
  - close: trickle
  - close: done
  - run: job-cgroup <low> 'trickle 9>memory.reclaim'
    host: n1
    background: true
  - expect: {gates: {trickle: 1}}
  - sbatch: -J urgent -p urgent -L abaqus:10 --mem 900
  - expect: {urgent: held, low: suspended}
  - open: trickle
  - expect: {urgent: {is: held, record: {cause: memory}}, events: [{event: rollback, times: 0}]}
    for: 40
  - expect:
      events: [{event: memory, job: low, swap: timeout}, {event: rollback, cause: memory}]
      low: {is: running, output: 200 MB are intact}
      urgent: pending
    within: 120
