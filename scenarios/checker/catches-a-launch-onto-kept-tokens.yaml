version: 1
name: the checker catches a preemptor that is launched while its victim still has the tokens
description: The CountProgram lies, and the urgent job is no solver, so the server refuses nothing.
breaks: lost
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=4
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
  releasable.conf: |
    LicenseName=abaqus CountProgram="/bin/echo 10"
steps:
  - sbatch: -J low -L abaqus:10
    script: solver --lets-go never
  - expect: {low: running}
  - sbatch: -J urgent -p urgent -L abaqus:10
    script: exec sleep 600
  - expect: {urgent: running}
