version: 1
name: checkouts are matched however the server spells hosts and users
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=8 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=2 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=3 PreemptMode=OFF
    Licenses=abaqus:20
  releasable.conf: |
    LicenseName=abaqus Server=27000@ctl PollInterval=1
steps:
  - server: {host-as: "{HOST}.example.com", user-as: 'LAB\{USER}'}
  # Neither is a job's: one has its user, and the other its host and half of its user's name.
  - {desktop: laptop, login: alice, machine: n10, holds: {abaqus: 1}}
  - {desktop: console, login: alice Smith, machine: n1, holds: {abaqus: 2}}
  - sbatch: -J low
    script: exec solver --tokens abaqus:15
  - expect:
      events: [{event: use, job: low, count: 15, checked_out: 15}, {event: server, outside: 3, times: at least 1}]

  - server: {host-as: "{host}", user-as: "{USER}"}
  - {solver: low, holds: {abaqus: 17}}
  - expect:
      events: {event: use, job: low, count: 17, checked_out: 17}
      command: {run: releasable status, output: {matches: ['alice Smith +n1 +\S+ +2', 'alice +n10 +\S+ +1']}}
  - sbatch: -J urgent -p urgent -L abaqus:17
    script: exec solver --when-refused die
  - expect: {urgent: running, low: suspended}
