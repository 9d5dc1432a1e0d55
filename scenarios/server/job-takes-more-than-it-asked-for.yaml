version: 1
name: a job is charged for its checkouts, whatever it asked for, and can be a victim
variants:
  tokens: [license, gres]
  request: {none: "", too-few: "-L abaqus:2", cleared: "-L abaqus:15"}
except:
  - {tokens: gres, request: [none, cleared]}
  - {tokens: license, request: too-few}
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=8 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=2 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=3 PreemptMode=OFF
    Licenses=abaqus:20
  releasable.conf: |
    LicenseName=abaqus Server=27000@ctl PollInterval=1
steps:
  - sbatch: -J low <request>
    script: exec solver --tokens abaqus:15
  - expect: {low: running, events: {event: use, job: low, count: 15, checked_out: 15}}
  - run: scontrol update JobId=<low> Licenses=
    user: alice
    when: {request: cleared}
  - sbatch: -J correct -L abaqus:10
    script: exec solver --when-refused die
    user: bob
  - expect: {correct: pending, used: {abaqus: at most 2}}
    for: 3
  - run: scancel <correct>

  - sbatch: -J urgent -p urgent -L abaqus:10
    script: exec solver --when-refused die
    user: bob
  - expect: {urgent: running, low: {is: suspended, holds: {abaqus: 0}}}
  - {restart: slurmctld, when: {request: none}}
  # Slurm's own count has room for it.
  - expect: {low: suspended}
    for: 3
  - finish: urgent
  - expect: {low: {is: running, holds: {abaqus: 15}, lost-work: 0}}
