version: 1
name: an urgent job and a victim wait for a desktop, also across a restart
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
steps:
  - desktop: pc7
    login: Ann Lee
    holds: {abaqus: 8}
  - sbatch: -J low -L abaqus:12
  - expect: {low: running, events: {event: server, count: 20, outside: 8}}
  - sbatch: -J urgent -p urgent -L abaqus:15
    script: exec solver --when-refused die
  - expect:
      urgent: {is: pending, record: {cause: server}}
      low: {is: running, stops: 0}
      command: {run: releasable status, output: {matches: 'Ann Lee +pc7 +\S+ +8'}}
    for: 2

  - {desktop: pc7, login: Ann Lee, holds: {abaqus: 5}}
  - expect: {urgent: running, low: suspended}

  - {solver: urgent, holds: {abaqus: 1}}
  - expect: {urgent: {holds: {abaqus: 1}}}
  - {desktop: pc8, holds: {abaqus: 4}}
  - finish: urgent
  - expect: &waits {low: {is: suspended, phase: WAITING, record: {cause: server}}}
  - {restart: slurmctld, when: {tokens: license}}
  # Until the nodes have registered, every victim's cause is `tokens`.
  - {expect: {events: {event: server, outside: 9, times: 2}}, when: {tokens: license}}
  - expect: *waits
  - expect: *waits
    for: 12

  - {desktop: pc8, holds: {}}
  - expect: {low: {is: running, stops: 1, lost-work: 0}}
