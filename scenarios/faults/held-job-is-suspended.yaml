version: 1
name: the victim resumes when an operator suspends the held job, which launches once it is resumed
variants:
  tokens: [license, gres]
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=4 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
  releasable.conf: |
    LicenseName=abaqus Server=None PostSuspend="/usr/local/bin/gate drain"
steps:
  - sbatch: -J low -L abaqus:10
  - expect: {low: running}
  - close: drain
  - sbatch: -J urgent -p urgent -L abaqus:10
  - expect: {urgent: held, gates: {drain: 1}}

  - run: scontrol suspend <urgent>
  - open: drain
  - expect: &parked
      urgent: {state: SUSPENDED, processes: none, reason: "Suspended: by an operator"}
      low: running
      used: {abaqus: 10}
  - restart: slurmctld
    when: {tokens: license}
  - expect: *parked
    for: 2

  - run: scontrol resume <urgent>
    status: failure
    output: Licenses currently unavailable
  - finish: low
  - expect: {low: completed, urgent: {is: running, solvers: 1}, used: {abaqus: 10}}
  - finish: urgent
  - expect:
      urgent: {is: completed, restarts: 0}
      log: {lacks: ["error: releasable", underflow]}
