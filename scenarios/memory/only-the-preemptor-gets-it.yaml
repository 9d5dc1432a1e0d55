version: 1
name: a running victim's memory is lent to the urgent job alone, and status says so
requires: [cgroup-v2]
variants:
  tokens: [license, gres]
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=4 RealMemory=1100 MemSpecLimit=100
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
    SelectTypeParameters=CR_Core_Memory
    ProctrackType=proctrack/cgroup_releasable
  releasable.conf: |
    LicenseName=abaqus Server=None LendMemory=yes
  cgroup.conf: {copy: cgroup.conf}
steps:
  - run: releasable doctor --strict
  - sbatch: -J low -L abaqus:10 --mem 900
    script: solver --memory 700
  - expect: {low: running}
  - sbatch: -J urgent -p urgent -L abaqus:4 --mem 500
    script: solver --memory 400
  - expect:
      urgent: running
      low: suspended
      events: [drain low, {event: memory, job: low, mb: at least 400}, launch urgent]
  - run: releasable status <low>
    output: [MB of its memory are in swap, "Waits for: job <urgent>"]

  # Both would fit in what has left.
  - sbatch: -J plain -p urgent --mem 200
    script: sleep 600
  - sbatch: -J equal -L abaqus:2 --mem 200
  - expect: {plain: pending, equal: pending}
    for: 10
  - run: scancel <plain> <equal>
  - finish: urgent
  - expect: {low: {is: running, lost-work: 0, output: 700 MB are intact}}
