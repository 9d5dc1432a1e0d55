version: 1
name: a hierarchical resource is refused as releasable, and stays with its suspended job
requires: [slurm-25.05]
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=4 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
  releasable.conf: |
    LicenseName=abaqus Server=None
  /etc/slurm/resources.yaml: |
    - resource: power
      mode: MODE_2
      layers:
        - nodes: [n1]
          count: 4
steps:
  - {edit: releasable.conf, replace: LicenseName=abaqus, with: "LicenseName=abaqus,power"}
  - reconfigure: slurmctld
  - expect:
      log: ["releasable.conf:1", 'no plain or remote license named "power"']
  - sbatch: -J low -L abaqus:10,power:4
    script: solver --tokens abaqus:10
  - expect: {low: running}
  - sbatch: -J hungry -p urgent -L power:1
    script: solver --tokens ""
  - expect: {hungry: pending, low: {is: running, stops: 0}}
    for: 3

  - sbatch: -J urgent -p urgent -L abaqus:10
  - expect:
      urgent: running
      low: {is: suspended, record: {tokens: {abaqus: 10}}}
      hungry: pending
      used: {abaqus: 10, power: 4}
      events: [{event: release, resource: power, times: 0}]
    for: 2
  - finish: urgent
  - expect: {low: running}
  - finish: low
  - expect: {hungry: running}
