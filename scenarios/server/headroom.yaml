version: 1
name: scavenger jobs make way for desktops, and lose no work
variants:
  tokens: [license, gres]
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=8 RealMemory=8000
    PartitionName=scavenger Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND
    PartitionName=low Nodes=ALL PriorityTier=2 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=3 PreemptMode=OFF
    Licenses=abaqus:20
  releasable.conf: |
    LicenseName=abaqus Server=27000@ctl PollInterval=1 Headroom=4 HeadroomFrom=scavenger
steps:
  - sbatch: -J low -L abaqus:4
    user: bob
  - expect: {low: running}
  - sbatch: -J night -p scavenger --array=1-4 -L abaqus:4
  - expect: {night: {is: running, count: 3}, night_4: {is: pending, record: {cause: server}}}
    for: 2
  - run: scancel <night>_4

  - {desktop: pc1, holds: {abaqus: 4}}
  - expect:
      night: {is: suspended, count: 1}
      server: {in-use: {abaqus: 12}}
      events: {event: drain, cause: headroom, times: 1}
    for: 12

  # More than the headroom, so it has to queue.
  - {desktop: pc2, holds: {abaqus: 6}, queue: true}
  - expect: {night: {is: suspended, count: 3}, server: {desktops: {abaqus: 10}, queued: {abaqus: 0}}}

  - {desktop: pc1, holds: {}}
  - {desktop: pc2, holds: {}}
  - expect:
      night: {is: running, stops: 1, lost-work: 0, count: 3}
      low: {is: running, stops: 0}
      server: {desktop-refusals: 0}
