version: 1
name: a slow move to swap may pass ReleaseTimeout, and one that stands still is given up
description: The second victim's steps never get their turn, as the scenario has the lock.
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
    LicenseName=abaqus Server=None LendMemory=yes ReleaseTimeout=20
  cgroup.conf: {copy: cgroup.conf}
  /usr/local/bin/job-cgroup: {copy: job-cgroup}
steps:
  - run: echo "$(cat /sys/block/vda/dev) wbps=3000000" >/sys/fs/cgroup/io.max
    host: n1
  - sbatch: -J slow -L abaqus:10 --mem 800
    script: solver --memory 100
  - expect: {slow: running}
  - sbatch: -J first -p urgent -L abaqus:10 --mem 900
  - expect:
      first: running
      events: [{event: launch, job: first, held_seconds: at least 25}, {event: rollback, times: 0}]
  - run: scancel <slow> <first>

  - sbatch: -J stuck -L abaqus:10 --mem 800
    script: solver --memory 100
  - expect: {stuck: running}
  - close: move
  - run: job-cgroup <stuck> '{ flock 9; gate move; } 9>memory.reclaim'
    host: n1
    background: true
  - expect: {gates: {move: 1}}
  - sbatch: -J second -p urgent -L abaqus:10 --mem 900
  - expect:
      events: [{event: memory, job: stuck, swap: timeout}, {event: rollback, cause: memory}]
      stuck: {is: running, output: 100 MB are intact}
      second: pending
