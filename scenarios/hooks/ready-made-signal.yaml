version: 1
name: the shipped signal hook reaches the victim's solver and not the user's other one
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
    LicenseName=abaqus Server=None PreSuspend="/etc/slurm/hooks/signal-solver solver USR1 0.5" \
      PostResume="/etc/slurm/hooks/signal-solver solver USR2"
  /etc/slurm/hooks/signal-solver: {shipped: hooks/signal-solver}
steps:
  - sbatch: -J low -L abaqus:7
    script: solver --lets-go signal --acquire-signal USR2
  - sbatch: -J neighbor -L abaqus:3
    script: solver --lets-go signal --acquire-signal USR2
  - expect: {low: running, neighbor: running}

  - sbatch: -J urgent -p urgent -L abaqus:7
    script: solver --when-refused die
  - expect:
      urgent: running
      low: {is: suspended, holds: {abaqus: 0}}
      neighbor: {is: running, holds: {abaqus: 3}}

  - finish: urgent
  - expect:
      low: {is: running, holds: {abaqus: 7}, lost-work: 0}
