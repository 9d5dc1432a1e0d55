version: 1
name: a dynamic node that holds only a victim cannot be deleted, and still takes a whole-node job
requires: [hosts]
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=4 RealMemory=8000
    NodeName=spare CPUs=4 State=FUTURE
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
    MaxNodeCount=4
  releasable.conf: |
    LicenseName=abaqus Server=None
steps:
  - run: slurmd -Z -N dynamic --conf "CPUs=4 RealMemory=8000"
    host: spare
  - &idle {expect: {command: {run: sinfo --noheader --nodes dynamic --format %T, output: idle}}}
  - sbatch: -J low -w dynamic -L abaqus:10
  - expect: {low: running}
  - sbatch: -J urgent -p urgent -w n1 -L abaqus:10
  - expect: {urgent: running, low: suspended}
  - &refused
    run: scontrol delete NodeName=dynamic
    status: failure
    output: busy
  - sbatch: -J whole -p urgent -w dynamic --exclusive --wrap true
  - expect: {whole: completed}
  - *refused
  - finish: [urgent, low]
  - expect: {low: completed, log: {lacks: underflow}}
  - *idle
  - run: scontrol delete NodeName=dynamic
