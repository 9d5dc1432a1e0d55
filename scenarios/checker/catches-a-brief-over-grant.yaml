version: 1
name: the checker catches a victim that runs for 100 ms beside the urgent job
description: The jobs are no solvers, so only their processes' states can show it.
breaks: over-granted
variants:
  tokens: [license, gres]
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=4
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
  releasable.conf: |
    LicenseName=abaqus Server=None
steps:
  - sbatch: -J low -L abaqus:10
    script: echo $$ > low.pid; exec sleep 600
  - expect: {low: running, file: {path: low.pid, matches: '\d'}}
  - sbatch: -J urgent -p urgent -L abaqus:10
    script: exec sleep 600
  - expect: {urgent: running, low: suspended}
  - run: read -r low < low.pid; kill -CONT "$low"; sleep 0.1; kill -STOP "$low"
    host: n1
