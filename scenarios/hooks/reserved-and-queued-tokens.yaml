version: 1
name: the server's idle reservations are not free, and its queued users take nothing
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=8 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
  releasable.conf: |
    LicenseName=abaqus CountProgram="/usr/local/bin/releasable license-server --free --feature abaqus --server 27000@ctl"
steps:
  - sbatch: -J low -L abaqus:10
  - expect: {low: running}

  - server: {reserved: {abaqus: 3}, queued: {abaqus: 20}}
  - run: releasable license-server --free --feature abaqus --server 27000@ctl
    output: {equals: "0"}
  - sbatch: -J urgent -p urgent -L abaqus:8
    script: solver --when-refused die
  - expect:
      urgent: {is: held, record: {cause: server}}
      events: [{event: hook, hook: CountProgram, output: "7", times: at least 2}]

  - server: {reserved: {abaqus: 2}}
  - expect: {urgent: running}
  - server: {reserved: {abaqus: 0}}
  - finish: urgent
  - expect: {low: running}
