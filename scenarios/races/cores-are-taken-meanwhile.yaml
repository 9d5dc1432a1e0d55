version: 1
name: a victim does not resume onto cores that another job has taken, and they are counted once
variants:
  tokens: [license, gres]
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=4 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
  releasable.conf: |
    LicenseName=abaqus Server=None
steps:
  - sbatch: -J low -n 2 -L abaqus:10
  - expect: {low: running}
  - sbatch: -J urgent -p urgent -L abaqus:10
  - expect: {urgent: running, low: suspended}
  - sbatch: -J wide -p urgent -n 3
  - expect: {wide: running}
  - finish: urgent
  - expect:
      urgent: completed
      low: {is: suspended, phase: RELEASED, record: {cause: cores}, reason: job <wide>}
      used: {abaqus: 0}
    for: 2
  - finish: wide
  - expect: {low: running, used: {abaqus: 10}}

  # An operator's suspend gives the cores away, even to a job of the same rank.
  - run: scontrol suspend <low>
  - sbatch: -J equal -n 4
  - expect: {equal: running, low: {is: suspended, phase: RELEASED}}
  - run: scontrol resume <low>
    status: failure
    output: nodes are busy
  - expect: {equal: running, low: suspended}
    for: 2
  - finish: equal
  - expect: {low: running}

  - sbatch: -J fits -n 2
  - sbatch: -J too-many
  - expect: {low: running, fits: running, too-many: pending}
    for: 2
  - finish: low
  - sbatch: -J last
  - expect:
      too-many: running
      last: running
      log: {lacks: ["error: releasable", underflow]}
