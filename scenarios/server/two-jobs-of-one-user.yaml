version: 1
name: a hook removes its own job's checkout, and never that of the user's other job
variants:
  clue:
    pid: {pids: true, removed: 1, timeout: 60}
    first-seen: {pids: false, removed: 1, timeout: 60}
    none: {pids: false, removed: 0, timeout: 8}
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=8 RealMemory=8000
    PartitionName=lowest Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND
    PartitionName=low Nodes=ALL PriorityTier=2 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=3 PreemptMode=OFF
    Licenses=abaqus:20
  releasable.conf: |
    LicenseName=abaqus Server=27000@ctl PollInterval=1 ReleaseTimeout=<clue.timeout> \
      PostSuspend=/opt/releasable/etc/hooks/lmremove-checkouts
steps:
  - expect: {events: server}
  # So that the plugin first sees both checkouts in one answer.
  - server: {state: stale, pids: <clue.pids>, start-times: false}
    when: {clue: [pid, none]}
  - sbatch: -J victim -p lowest -L abaqus:10
    script: exec solver --lets-go never
  - expect: {events: {event: use, job: victim, checked_out: 10}}
    when: {clue: first-seen}
  - sbatch: -J other -p urgent -L abaqus:10
    script: exec solver --lets-go never
  - expect: {victim: running, other: running}
  - server: {state: up}

  - sbatch: -J urgent -p urgent -L abaqus:10
    script: exec solver --when-refused die
    user: bob
  - expect: {urgent: running, victim: {is: suspended, holds: {abaqus: 0}}}
    when: {clue: [pid, first-seen]}
  - expect: {events: [rollback urgent, resume victim], victim: {is: running, holds: {abaqus: 10}}}
    when: {clue: none}
  - expect:
      other: {is: running, holds: {abaqus: 10}}
      file: {path: .stand-ins/history.jsonl, contains: '"how": "lmremove"', times: <clue.removed>}
