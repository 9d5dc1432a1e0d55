version: 1
name: a victim that is resumed half way out has its data and its limits
description: On a fast machine the move may be over by then.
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
    script: solver --memory 300
  - expect: {low: running}
  - sbatch: -J urgent -p urgent -L abaqus:10 --mem 900
  - run: job-cgroup <low> 'until (($(<memory.swap.current))); do sleep 0.2; done; scancel <urgent>'
    host: n1
  - expect: {low: {state: RUNNING, processes: running}}
    within: 6
  - expect:
      low: {is: running, lost-work: 0, output: 300 MB are intact}
      command:
        run: job-cgroup <low> 'cat memory.swap.max step_batch/{user,slurm}/memory.swap.max | xargs'
        host: n1
        output: 0 0 max
    within: 60
