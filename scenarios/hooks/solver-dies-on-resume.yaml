version: 1
name: a solver that dies on resume leaves exact counts, and the log shows how soon it failed
variants:
  tokens: [license, gres]
times:
  soon: {usual: 3, emulated: 15}
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=8 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
  releasable.conf: |
    LicenseName=abaqus Server=None
steps:
  - sbatch: -J low -L abaqus:10
    script: solver --heartbeat 3
  - expect: {low: running}
  - sbatch: -J urgent -p urgent -L abaqus:10
    script: solver --work 4
  - sbatch: -J next -L abaqus:10

  - expect:
      low: {is: failed, output: missed its heartbeats}
      next: running
      used: {abaqus: 10}
      events:
        - resume low
        - {event: end, job: low, state: FAILED, exit_code: 1, since_resume: at most <soon>}
