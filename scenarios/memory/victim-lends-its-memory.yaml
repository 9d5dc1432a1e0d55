version: 1
name: an urgent job runs in a victim's memory, and the victim gets its data back
description: >
  ConstrainSwapSpace=yes allows the victim no swap. It has two steps and the extern one, and an
  ended step has left a file in /dev/shm. A job that fits beside it gets only its tokens.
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
    LicenseName=abaqus Server=None LendMemory=yes
  cgroup.conf: {copy: cgroup.conf}
  /usr/local/bin/job-cgroup: {copy: job-cgroup}
steps:
  - sbatch: -J low -L abaqus:10 --mem 800
    script: |
      srun sh -c 'yes | head -c 40M >/dev/shm/left'
      srun solver --memory 60 --tokens abaqus:10
  - expect: {low: running}

  - sbatch: -J small -p urgent -L abaqus:5 --mem 100
    script: sleep 600
  - expect: {small: running, low: suspended}
  - expect:
      events: [{event: memory, times: 0}]
      command: {run: job-cgroup <low> 'cat memory.swap.current', host: n1, output: {matches: '\A0\s*\Z'}}

  # The victim is suspended already. No more than 30 MB of it may stay.
  - sbatch: -J urgent -p urgent -L abaqus:5 --mem 870
    script: sleep 600
  - expect:
      urgent: running
      low: {is: suspended, record: {swapped: 770 to 800}}
      events: [hold urgent, {event: memory, job: low, mb: 770 to 800}, launch urgent]
      command:
        run: job-cgroup <low> 'cat memory.swap.max step_{0..9}/user/memory.swap.max 2>&- | xargs'
        host: n1
        output: {matches: '\A0 0\s*\Z'}

  - run: scancel <small> <urgent>
  - expect: {low: {is: running, lost-work: 0, output: 60 MB are intact, record: {swapped: 0}}}
