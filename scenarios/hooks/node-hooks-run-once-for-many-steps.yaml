version: 1
name: node hooks run once for a job that has three steps on the node
variants:
  tokens: [license, gres]
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=8 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
    ProctrackType=proctrack/linuxproc_releasable
  releasable.conf: |
    LicenseName=abaqus Server=None PreSuspend="/usr/local/bin/gate before" PostResume="/usr/local/bin/gate after"
steps:
  - sbatch: -J low -n 3 -L abaqus:9
    script: |
      for step in 1 2 3; do srun --exact --gres=none -n 1 solver --tokens abaqus:3 & done
      wait
  - expect:
      low: {is: running, solvers: 3}

  - close: before
  - sbatch: -J urgent -p urgent -L abaqus:10
  - expect:
      gates: {before: 1}
      low: {processes: running, stops: 0, holds: {abaqus: 9}}
    for: 2
  - open: before
  - expect: {urgent: running, low: suspended}
  - finish: urgent
  - expect:
      low: {is: running, holds: {abaqus: 9}}
      gates: {before: 1, after: 1}

  - sbatch: -J again -p urgent -L abaqus:10
    script: solver --work 0.2
  - expect:
      again: completed
      low: running
      gates: {before: 2, after: 2}
    for: 1
