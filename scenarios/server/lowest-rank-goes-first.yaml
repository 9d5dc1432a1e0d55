version: 1
name: a job without -L is a victim only after the lower ranks that have asked
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=8 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=normal Nodes=ALL PriorityTier=2 PreemptMode=SUSPEND
    PartitionName=urgent Nodes=ALL PriorityTier=3 PreemptMode=OFF
    Licenses=abaqus:20
  releasable.conf: |
    LicenseName=abaqus Server=27000@ctl PollInterval=1
steps:
  - sbatch: -J low -L abaqus:10
  - sbatch: -J unasked -p normal
    script: exec solver --tokens abaqus:10
    user: bob
  - expect: {low: running, events: {event: use, job: unasked, checked_out: 10}}
  - sbatch: -J urgent -p urgent -L abaqus:5
    script: exec solver --when-refused die
  - expect: {urgent: running, low: suspended, unasked: {is: running, stops: 0}}
