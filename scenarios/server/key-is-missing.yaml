version: 1
name: with neither Server nor CountProgram nothing is lent, and earlier victims resume
variants:
  tokens: [license, gres]
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=8 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=2 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=3 PreemptMode=OFF
    Licenses=abaqus:20
  releasable.conf: |
    LicenseName=abaqus
steps:
  - sbatch: -J keeper -L abaqus:20
    script: exec solver --lets-go never
  - expect: {keeper: running}
  - sbatch: -J urgent -p urgent -L abaqus:20
    script: exec solver --when-refused die
  - expect:
      urgent: {is: pending, record: {cause: no-server}}
      keeper: {is: running, stops: 0}
      log: {matches: 'releasable: .*abaqus.*Server'}
    for: 2
  - run: releasable status
    output: Server
  - run: releasable status <urgent>
    output: Server
  - run: releasable doctor --strict
    status: 1
    output: ["releasable.conf:1", Server=]
  - finish: [keeper, urgent]
  - expect: {urgent: completed}

  # As at an upgrade from a release that did not need the key.
  - {edit: releasable.conf, replace: abaqus, with: abaqus Server=None}
  - reconfigure: slurmctld
  - sbatch: -J low -L abaqus:20
  - expect: {low: running}
  - sbatch: -J second -p urgent -L abaqus:20
  - expect: {second: running, low: suspended}
  - {edit: releasable.conf, replace: " Server=None", with: ""}
  - reconfigure: slurmctld
  - finish: second
  - expect: {low: {is: running, lost-work: 0}}
