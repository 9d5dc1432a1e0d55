version: 1
name: after MaxSuspendTime a victim resumes when the urgent job then running ends, and is no victim again
variants:
  tokens: [license, gres]
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=8 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
  releasable.conf: |
    LicenseName=abaqus Server=None MaxSuspendTime=2
steps:
  - sbatch: -J low -L abaqus:10
  - expect: {low: running}
  - sbatch: -J first -p urgent -L abaqus:6
  - expect: {first: running, low: suspended}
  - expect: {first: {work: at least 2}}

  - sbatch: -J on-the-surplus -p urgent -L abaqus:4
  - sbatch: -J filler -L abaqus:1
  - expect: {on-the-surplus: {is: pending, record: {cause: claimed}}}
  - finish: first
  - expect: {low: running}
  - restart: slurmctld
    when: {tokens: license}
  - expect: {on-the-surplus: {is: pending, record: {cause: protected}}, filler: pending, low: {is: running, stops: 1}}
