version: 1
name: use of a remote license outside Slurm is respected at the handover and at the resume
cluster:
  slurm.conf: |
    AccountingStorageType=accounting_storage/slurmdbd
    NodeName=n1 CPUs=8 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
  releasable.conf: |
    LicenseName=abaqus@flex Server=None
  sacctmgr: |
    add resource name=abaqus server=flex count=10 type=license
  license-server: {abaqus: 10}
steps:
  - sbatch: -J low -L abaqus@flex:7
    script: solver --when-refused die
  - expect: {low: running}
  - server: {outside: {abaqus: 3}}
  - &sync {run: releasable license-server --server 27000@ctl --feature abaqus --sync abaqus@flex}
  - expect:
      command: {run: scontrol show licenses, output: LastConsumed=10 LastDeficit=3}

  - sbatch: -J too-large -p urgent -L abaqus@flex:8
  - expect: {too-large: pending, low: {is: running, stops: 0}}
    for: 2
  - run: scancel <too-large>
  - sbatch: -J urgent -p urgent -L abaqus@flex:3
    script: solver --when-refused die
  - expect: {urgent: running, low: suspended}

  - server: {outside: {abaqus: 5}}
  - *sync
  - expect:
      command: {run: scontrol show licenses, output: LastConsumed=8 LastDeficit=5}
  - finish: urgent
  - expect: &waits {urgent: completed, low: {is: suspended, phase: WAITING, record: {cause: tokens}}}
  - *sync
  - restart: slurmctld
  - expect: *waits
    for: 4

  - server: {outside: {abaqus: 3}}
  - *sync
  - expect: {low: {is: running, holds: {abaqus: 7}}}
    within: 10
