version: 1
name: a victim whose tokens were taken outside Slurm waits, says why, and resumes later
variants:
  tokens: [license, gres]
  why: [preempted, operator]
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=8 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
  releasable.conf: |
    LicenseName=abaqus CountProgram="/usr/local/bin/releasable license-server --free --feature abaqus --server 27000@ctl"
steps:
  - sbatch: -J low -L abaqus:10
    script: solver --when-refused die
  - expect: {low: running}
  - sbatch: -J urgent -p urgent -L abaqus:6
    when: {why: preempted}
  - expect: {urgent: running}
    when: {why: preempted}
  - run: scontrol suspend <low>
    when: {why: operator}
  # Until the last count is too old to be trusted.
  - expect: {low: {is: suspended, fields: {SystemComment: letgo}}}
    for: 2.5

  - server: {outside: {abaqus: 4}}
  - finish: urgent
    when: {why: preempted}
  - run: scontrol resume <low>
    status: any
    when: {why: operator}
  - expect:
      low: {is: suspended, phase: WAITING, record: {cause: server}, reason: license server}
      events: [{event: wait, job: low, cause: server}]
    for: 3

  - server: {outside: {abaqus: 0}}
  - expect:
      low: {is: running, holds: {abaqus: 10}}
    within: 10
