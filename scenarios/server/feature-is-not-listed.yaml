version: 1
name: a feature that the server does not list is named, with the nearest one
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=8 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=2 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=3 PreemptMode=OFF
    Licenses=abaqus:20
  releasable.conf: |
    LicenseName=abaqus Server=27000@ctl PollInterval=1 Feature=abacus
steps:
  - sbatch: -J low -L abaqus:20
  - expect: {low: running}
  - sbatch: -J urgent -p urgent -L abaqus:20
  - expect:
      urgent: {is: pending, record: {cause: server}}
      low: {stops: 0}
      log: {matches: 'releasable: .*abacus.*abaqus'}
      events: {event: warning, message: abacus, times: 1}
    for: 3
  - run: releasable doctor
    status: 1
    output: {matches: 'abacus.*abaqus'}
  - {edit: releasable.conf, replace: " Feature=abacus", with: ""}
  - reconfigure: slurmctld
  - expect: {urgent: running, low: suspended}
