version: 1
name: at ReleaseTimeout the victim resumes, and the urgent job is queued again without a suspend loop
variants:
  tokens: [license, gres]
times:
  timeout: {usual: 10, emulated: 50}
  requeue-delay: {usual: 10, emulated: 30}
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=8 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
  releasable.conf: |
    LicenseName=abaqus ReleaseTimeout=<timeout> \
      CountProgram="/usr/local/bin/releasable license-server --free --feature abaqus --server 27000@ctl"
steps:
  - sbatch: -J low -L abaqus:10
    script: solver --lets-go never
  - expect: {low: running}

  - sbatch: -J urgent -p urgent -L abaqus:10
  - expect:
      events: [release low, {event: rollback, job: urgent, cause: server, action: requeue}, resume low]
    within: 30
  # Long enough for Slurm to let a requeued job start again.
  - expect:
      low: {is: running, stops: 1, holds: {abaqus: 10}}
      urgent: {is: pending, record: {rollbacks: 1}}
    for: <requeue-delay>
  - expect:
      urgent: {record: {cause: backoff}}

  - finish: low
  - expect: {urgent: running}
    within: 10
