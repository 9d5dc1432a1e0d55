version: 1
name: the shipped Abaqus hook keeps the analysis running until its tokens are back at the server
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=8 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
    ProctrackType=proctrack/linuxproc_releasable
  releasable.conf: |
    LicenseName=abaqus Server=27000@ctl \
      PreSuspend=/etc/slurm/hooks/abaqus-control PostResume=/etc/slurm/hooks/abaqus-control
  /etc/slurm/hooks/abaqus-control: {shipped: hooks/abaqus-control}
steps:
  # `abaqus suspend` returns at once, and the analysis lets go only after 5 s more of work.
  - sbatch: -J low -L abaqus:7
    script: solver --lets-go command --wind-down 5
  - sbatch: -J neighbor -L abaqus:3
    script: solver --lets-go command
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
