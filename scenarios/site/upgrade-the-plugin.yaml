version: 1
name: quiesce, a restart and quiesce --undo disturb no running job, and handovers then go on
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=4 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
  releasable.conf: |
    LicenseName=abaqus Server=None
steps:
  - sbatch: -J low -L abaqus:10
  - expect: {low: running}
  - run: releasable quiesce
    output: It is safe
  - sbatch: -J urgent -p urgent -L abaqus:10
  - restart: slurmctld
  - restart: n1
  - expect: {urgent: {is: pending, record: {cause: quiesced}}, low: {is: running, stops: 0}}
  - run: releasable quiesce --undo
  - expect: {urgent: running, low: suspended}
  - finish: urgent
  - expect: {low: {is: running, stops: 1, lost-work: 0}}
