version: 1
name: a job that cannot be suspended starts on a victim's surplus only if the victim fits beside it
variants:
  tokens: [license, gres]
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=8 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=steady Nodes=ALL PriorityTier=1 PreemptMode=OFF
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
  releasable.conf: |
    LicenseName=abaqus Server=None
steps:
  - sbatch: -J low -L abaqus:7
  - expect: {low: running}
  - sbatch: -J urgent -p urgent -L abaqus:4
  - expect: {urgent: running, low: {phase: RELEASED}}

  - sbatch: -J too-large -p steady -t 7-0 -L abaqus:4
  - expect: {too-large: {is: pending, record: {cause: claimed}}}
  - run: scancel <too-large>
  - spawn: salloc -J shell -L abaqus:4 sleep 600
  - expect: {shell: {is: pending, record: {cause: claimed}}}
  - run: scancel <shell>
  - sbatch: -J fits -p steady -t 7-0 -L abaqus:3
  - expect: {fits: running}

  - finish: urgent
  - expect: {low: running, fits: {is: running, stops: 0}}
