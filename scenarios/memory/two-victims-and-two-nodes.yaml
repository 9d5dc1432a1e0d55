version: 1
name: two victims on a node, one of which spans two, lend their memory together
description: Since Linux 6.11, the wrapper can swap a job out though vm.swappiness is 0.
requires: [cgroup-v2]
cluster:
  slurm.conf: |
    NodeName=n[1-2] CPUs=4 RealMemory=1000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
    SelectTypeParameters=CR_Core_Memory
    ProctrackType=proctrack/cgroup_releasable
  releasable.conf: |
    LicenseName=abaqus Server=None LendMemory=yes
  cgroup.conf: {copy: cgroup.conf}
steps:
  - run: echo 0 >/proc/sys/vm/swappiness
  - sbatch: -J wide -N 2 -L abaqus:6 --mem 450
    script: srun solver --memory 40 --tokens abaqus:3
  - sbatch: -J narrow -w n1 -L abaqus:2 --mem 450
    script: solver --memory 40
  - expect: {wide: {is: running, solvers: 2}, narrow: running}

  # The tokens of one would do.
  - sbatch: -J urgent -p urgent -w n1 -L abaqus:4 --mem 900
  - expect:
      urgent: running
      wide: {is: suspended, record: {swapped: at least 400}}
      narrow: {is: suspended, record: {swapped: at least 400}}
  - finish: urgent
  - expect:
      wide: {is: running, output: {contains: 40 MB are intact, times: 2}}
      narrow: {is: running, output: 40 MB are intact}
