version: 1
name: license-server --sync keeps LastConsumed up to date, and leaves it alone while the server is down
cluster:
  slurm.conf: |
    AccountingStorageType=accounting_storage/slurmdbd
    NodeName=n1 CPUs=8 RealMemory=8000
    PartitionName=low Nodes=ALL Default=YES
  releasable.conf: |
    LicenseName=abaqus@flex Server=None
  sacctmgr: |
    add resource name=abaqus server=flex count=10 allowed=100 cluster=harness type=license
  license-server: {abaqus: 10}
steps:
  - server: {outside: {abaqus: 4}}
  - run: releasable license-server --server 27000@ctl --feature abaqus --sync abaqus@flex --every 1 >sync.log 2>&1
    background: true
  - expect: &four-are-used
      command: {run: scontrol show licenses, output: LastConsumed=4 LastDeficit=4}
  - sbatch: -J large -L abaqus@flex:8

  - server: {state: down, outside: {abaqus: 0}}
  - expect:
      file: {path: sync.log, contains: Cannot connect}
      large: pending
  - expect: *four-are-used

  - server: {state: up}
  - expect:
      large: running
      command: {run: scontrol show licenses, output: LastConsumed=8 LastDeficit=0}
