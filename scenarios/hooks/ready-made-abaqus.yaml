version: 1
name: the shipped Abaqus hook suspends only the victim's analysis, and the server's count confirms it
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
    LicenseName=abaqus PreSuspend=/etc/slurm/hooks/abaqus-control PostResume=/etc/slurm/hooks/abaqus-control \
      CountProgram="/usr/local/bin/releasable license-server --free --feature abaqus --server 27000@ctl"
  /etc/slurm/hooks/abaqus-control: {shipped: hooks/abaqus-control}
steps:
  - sbatch: -J low -L abaqus:7
    script: solver --lets-go command --when-refused die
  - sbatch: -J neighbor -L abaqus:3
    script: solver --lets-go command
  - expect: {low: running, neighbor: running}

  - sbatch: -J urgent -p urgent -L abaqus:7
    script: solver --when-refused die
  - expect:
      urgent: running
      low: {is: suspended, holds: {abaqus: 0}}
      neighbor: {is: running, holds: {abaqus: 3}}
      events: [{event: hook, hook: CountProgram, output: "7"}, launch urgent]

  - finish: urgent
  - expect:
      low: {is: running, holds: {abaqus: 7}, lost-work: 0}
      command: {run: ls -A /shared, output: {lacks: .told}}
