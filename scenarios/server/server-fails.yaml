version: 1
name: a server that gives no count starts no handover, and is named once
variants:
  state: [down, hung, flood]
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=8 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=2 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=3 PreemptMode=OFF
    Licenses=abaqus:20
  releasable.conf: |
    LicenseName=abaqus Server=27000@ctl PollInterval=1
steps:
  - sbatch: -J low -L abaqus:20
  - expect: {low: running, events: {event: use, job: low, checked_out: 20}}
  - server: {state: <state>}
  - expect: {events: &named {event: warning, message: 27000@ctl, times: 1}}
    within: 60
  - sbatch: -J urgent -p urgent -L abaqus:20
    script: exec solver --when-refused die
  - expect: {urgent: {is: pending, record: {cause: server}}, low: {stops: 0}, events: *named}
    for: 4

  - server: {state: up}
  - expect: {urgent: running, low: suspended}
    within: 60

  # The outside use of the last answer stands, so the victim need not wait for another.
  - server: {state: empty}
  - finish: urgent
  - expect: {low: {is: running, lost-work: 0}}
