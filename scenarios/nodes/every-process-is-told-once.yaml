version: 1
name: every process of a victim gets SIGTSTP and SIGCONT once, even one whose parent has ended
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=4 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
    ProctrackType=proctrack/linuxproc_releasable
  releasable.conf: |
    LicenseName=abaqus Server=None
  /usr/local/bin/listener: {copy: listener}
steps:
  - sbatch: -J low -L abaqus:10
    script: |
      (setsid listener orphan &)
      listener child &
      exec listener task
  - expect:
      command: {run: cat task child orphan, output: {contains: ready, times: 3}}
  - sbatch: -J urgent -p urgent -L abaqus:10
  - expect: {urgent: running, low: suspended}
  - finish: urgent
  - expect:
      low: running
      command: {run: cat task child orphan, output: {matches: '\A(ready SIGTSTP SIGCONT ){3}\s*\Z'}}
    for: 2
