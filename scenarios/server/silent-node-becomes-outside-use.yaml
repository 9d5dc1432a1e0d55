version: 1
name: after DownNodeDelay, the checkouts of a silent node's job are outside use
requires: hosts
cluster:
  slurm.conf: |
    NodeName=n[1-2] CPUs=4 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=2 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=3 PreemptMode=OFF
    Licenses=abaqus:20
  releasable.conf: |
    LicenseName=abaqus Server=27000@ctl PollInterval=1 DownNodeDelay=3
steps:
  - sbatch: -J lost -w n2 --no-requeue -L abaqus:15
    script: exec solver --tokens abaqus:8
  - expect: {lost: running, events: {event: use, job: lost, checked_out: 8}}
  - kill: n2
  - run: scontrol update NodeName=n2 State=DOWN Reason=scenario
  - sbatch: -J small -w n1 -L abaqus:12
    script: exec solver --when-refused die
  - expect: {small: running, lost: {holds: {abaqus: 8}}, events: {event: server, outside: 8}}
  - sbatch: -J large -w n1 -L abaqus:8
    script: exec solver --when-refused die
  - expect: {large: {is: pending, record: {cause: server}}}
    for: 2
  - node-up: n2
  - expect: {large: running}
    within: 60
