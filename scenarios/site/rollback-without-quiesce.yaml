version: 1
name: stock Slurm with no preemption leaves a victim suspended, for the operator to resume
cluster:
  slurm.conf: |
    SelectType=select/cons_tres_releasable
    PreemptType=preempt/partition_prio
    PreemptMode=SUSPEND,GANG
    NodeName=n1 CPUs=4 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2
    Licenses=abaqus:10
  releasable.conf: |
    LicenseName=abaqus Server=None
  license-server: {abaqus: 10}
steps:
  - sbatch: -J low -L abaqus:10
  - expect: {low: running}
  - sbatch: -J urgent -p urgent -L abaqus:10
  - expect: {urgent: running, low: suspended}

  - stop: slurmctld
  - {edit: slurm.conf, replace: select/cons_tres_releasable, with: select/cons_tres}
  - {edit: slurm.conf, replace: PreemptType=preempt/partition_prio, with: PreemptType=preempt/none}
  - {edit: slurm.conf, replace: "PreemptMode=SUSPEND,GANG", with: PreemptMode=OFF}
  # Stock counts both jobs, which the checker would not allow. The server still has only 10.
  - {edit: slurm.conf, replace: "Licenses=abaqus:10", with: "Licenses=abaqus:20"}
  - start: slurmctld
  - restart: n1
  - expect: {urgent: running, low: suspended}
    for: 3
  - run: squeue -t SUSPENDED -O JobId,system_comment:200
    output: for=<urgent>

  - finish: urgent
  - expect: {urgent: completed, low: suspended}
  - run: scontrol resume <low>
  - expect: {low: {is: running, stops: 1, lost-work: 0}, used: {abaqus: 10}}
