version: 1
name: the checker catches a job that the kernel kills for lack of memory
requires: [cgroup-v2]
breaks: lost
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
steps:
  - sbatch: -J greedy -L abaqus:10 --mem 50
    script: solver --memory 200
  - expect: {greedy: ended}
