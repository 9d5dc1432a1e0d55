version: 1
name: with nothing marked releasable, jobs are placed as stock places them
variants:
  select: [stock, releasable]
cluster:
  slurm.conf: |
    NodeName=n[1-2] CPUs=4 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
  releasable.conf: |
    # No resource is named.
  select: <select>
steps:
  - sbatch: -J a -n 3 -L abaqus:6
  - expect: {a: running}
  - sbatch: -J b -N 1 -n 2 -L abaqus:4
  - expect: {b: running}
  - sbatch: -J wide -N 2
  - expect: {wide: running}
  - sbatch: -J wants-tokens -p urgent -L abaqus:5
  - sbatch: -J wants-cores -p urgent -w n2 -n 4
  - expect:
      a: {is: running, nodes: n1, fields: {CPU_IDs: {equals: 0-2}}}
      b: {is: suspended, nodes: n2, fields: {CPU_IDs: {equals: 0-1}}, phase: none}
      wide: {is: suspended, nodes: "n[1-2]"}
      wants-cores: {is: running, nodes: n2}
      wants-tokens: {is: pending, reason: Licenses}
      used: {abaqus: 10}
    for: 3

  - finish: a
  - expect:
      wants-tokens: {is: running, nodes: n1}
  - finish: wants-cores
  - expect: {b: running, wide: running, used: {abaqus: 9}}
