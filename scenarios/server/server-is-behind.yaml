version: 1
name: nothing is over-granted when the server forgets, answers late, or lets checkouts linger
description: Slurm has more tokens than the server, so only the plugin keeps jobs off them.
variants:
  tokens: [license, gres]
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=8 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=2 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=3 PreemptMode=OFF
    Licenses=abaqus:20
  releasable.conf: |
    LicenseName=abaqus Server=27000@ctl PollInterval=1
  license-server: {abaqus: 10}
steps:
  - sbatch: -J low -L abaqus:10
    script: exec solver --reconnect 12 --when-refused die
  - expect: {low: running, events: {event: use, job: low, checked_out: 10}}
  - sbatch: -J equal -L abaqus:10
    user: bob
  - server: {restart: true}
  - expect: {events: {event: use, job: low, count: 10, checked_out: 0}}
  - expect: {low: {holds: {abaqus: 10}}, equal: pending}
  - run: scancel <equal>

  - server: {linger: 8, delay: 1}
  - sbatch: -J urgent -p urgent -L abaqus:10
    script: exec solver --when-refused die
    user: bob
  - expect: {urgent: running, low: suspended, events: {event: launch, held_seconds: at least 8}}
  - finish: urgent
  - expect: {urgent: {is: completed, holds: {abaqus: 10}}, low: suspended}
  - expect: {low: {is: running, lost-work: 0}, server: {refusals: 0}}
