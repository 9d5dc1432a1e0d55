version: 1
name: Mode=Observe acts as stock, and logs each handover that would have happened, once
variants:
  tokens: [license, gres]
cluster:
  slurm.conf: |
    NodeName=n[1-2] CPUs=4 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
  releasable.conf: |
    Mode=Observe
    LicenseName=abaqus Server=None
steps:
  - sbatch: -J low -L abaqus:10
  - expect: {low: running}
  - sbatch: -J urgent -p urgent -L abaqus:10
  - sbatch: -J equal -L abaqus:10
  - expect:
      urgent: pending
      low: {is: running, stops: 0}
      events:
        - {event: observe, job: urgent, victims: [low], count: 10, times: 1}
        - {event: observe, job: equal, times: 0}
        - {event: drain, times: 0}
    for: 5
  # Stock Slurm keeps a suspended job's tokens.
  - run: scontrol suspend <low>
  - expect: {low: suspended, urgent: pending, used: {abaqus: 10}}
    for: 2
  - run: scontrol resume <low>
  - finish: [low, urgent, equal]
  - expect: {low: completed, urgent: completed, equal: completed}
