version: 1
name: a limit - where DownNodeDelay is set, a node that stays cut off for longer is taken for dead
breaks: over-granted
cluster:
  slurm.conf: |
    NodeName=n[1-2] CPUs=4 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
  releasable.conf: |
    LicenseName=abaqus Server=None DownNodeDelay=2
steps:
  - sbatch: -J low -w n2 -L abaqus:10
  - expect: {low: running}
  - cut-off: n2
  - sbatch: -J urgent -p urgent -w n1 -L abaqus:10
  - expect: {urgent: held, low: {processes: running}}
  - run: scontrol update NodeName=n2 State=DOWN Reason=silent
  - expect: {urgent: running}
