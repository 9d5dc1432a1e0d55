version: 1
name: the victim runs on until the urgent job's node is up, however long that takes
times:
  timeout: {usual: 6, emulated: 30}
  past-the-timeout: {usual: 8, emulated: 32}
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=4 RealMemory=8000
    NodeName=n2 CPUs=4 RealMemory=8000
    PartitionName=low Nodes=n1 PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=n2 PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
    SuspendProgram=/bin/true
    ResumeProgram=/bin/true
    SuspendTime=3600
    SuspendTimeout=1
    ResumeTimeout=300
  releasable.conf: |
    LicenseName=abaqus Server=None ReleaseTimeout=<timeout>
steps:
  - sbatch: -J low -L abaqus:10
  - stop: n2
  - run: scontrol update NodeName=n2 State=POWER_DOWN
  - expect:
      low: running
      command: {run: scontrol show node n2, output: POWERED_DOWN}

  - sbatch: -J urgent -p urgent -L abaqus:10
  - expect:
      urgent: {is: held, record: {cause: boot}}
      low: {is: running, stops: 0}
    for: <past-the-timeout>
  # Slurm takes a node for powered up only once it reports a new boot.
  - run: slurmd -b -N n2
    host: n2
  - expect: {urgent: {is: running, restarts: 0}, low: suspended}
    within: 90
  - finish: urgent
  - expect: {low: running}
