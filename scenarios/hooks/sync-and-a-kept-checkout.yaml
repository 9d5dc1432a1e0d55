version: 1
name: a suspended job's kept checkout holds other jobs back through LastConsumed, but not that job
cluster:
  slurm.conf: |
    AccountingStorageType=accounting_storage/slurmdbd
    NodeName=n1 CPUs=8 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
  releasable.conf: |
    LicenseName=abaqus@flex Server=None
  sacctmgr: |
    add resource name=abaqus server=flex count=10 allowed=100 cluster=harness type=license
  license-server: {abaqus: 10}
steps:
  - sbatch: -J low -L abaqus@flex:10
    script: solver --lets-go never
  - expect: {low: running}
  - run: scontrol update JobId=<low> AdminComment=ours && scontrol suspend <low>
  - expect: {low: {is: suspended, phase: RELEASED}}
  - &sync {run: releasable license-server --server 27000@ctl --feature abaqus --sync abaqus@flex}
  - expect:
      command: {run: scontrol show licenses, output: LastConsumed=10 LastDeficit=10}
  - sbatch: -J other -L abaqus@flex:1
    script: solver --when-refused die
  - expect: {other: pending}
    for: 2

  - run: scontrol resume <low> || true
  - expect:
      low: running
      other: pending
      command: {run: scontrol show licenses, output: LastConsumed=10 LastDeficit=0}
    within: 15
  - *sync
  - run: test "$(squeue -h -j <low> -O admin_comment:0)" = ours
