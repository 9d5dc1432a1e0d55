version: 1
name: quiesce waits for the victim, starts no new handover, and makes cons_tres safe again
variants:
  tokens: [license, gres]
cluster:
  slurm.conf: |
    SelectType=select/cons_tres_releasable
    NodeName=n[1-2] CPUs=4 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
  releasable.conf: |
    LicenseName=abaqus Server=None
steps:
  - sbatch: -J low -L abaqus:10
  - expect: {low: running}
  - sbatch: -J urgent -p urgent -L abaqus:10
  - expect: {urgent: running, low: suspended}
  - run: releasable quiesce --timeout 0
    status: 1
    output: [RELEASED, Not safe yet]
  - run: releasable quiesce > quiesce.out
    background: true
  - expect:
      file: {path: /shared/quiesce.out, contains: Waiting for 1 job, lacks: safe}
      low: suspended
  - finish: urgent
  - expect:
      file: {path: /shared/quiesce.out, contains: It is safe}
      low: {is: running, lost-work: 0}
  - sbatch: -J second -p urgent -L abaqus:10
  - expect:
      command: {run: releasable status <second>, output: Mode=Quiesce}
  - edit: slurm.conf
    replace: select/cons_tres_releasable
    with: select/cons_tres
  - restart: slurmctld
  - restart: n1
  - restart: n2
  - expect: {second: pending, low: {is: running, stops: 1}, used: {abaqus: 10}}
    for: 2
  - finish: [low, second]
  - expect: {low: completed, second: completed}
