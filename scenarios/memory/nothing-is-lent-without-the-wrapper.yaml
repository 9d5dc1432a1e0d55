version: 1
name: without the cgroup wrapper nobody is suspended for memory, and status and doctor say why
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=4 RealMemory=1000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
    SelectTypeParameters=CR_Core_Memory
    ProctrackType=proctrack/linuxproc_releasable
  releasable.conf: |
    LicenseName=abaqus Server=None LendMemory=yes
steps:
  - sbatch: -J low -L abaqus:10 --mem 800
  - expect: {low: running}
  - sbatch: -J urgent -p urgent -L abaqus:10 --mem 800
  - expect: {urgent: {is: pending, record: {cause: memory, swap: no-wrapper}}}
  - run: releasable status <urgent>
    output: ProctrackType is not proctrack/cgroup_releasable
  - run: releasable doctor --nodes NONE
    status: 1
    output: "error [lend-memory]"
  - expect: {low: {is: running, stops: 0}}

  # Tokens still move.
  - run: scancel <urgent>
  - sbatch: -J small -p urgent -L abaqus:10 --mem 200
  - expect: {small: running, low: suspended}
