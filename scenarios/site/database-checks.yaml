version: 1
name: doctor checks QOS ranks, and license-server keeps LastConsumed fresh
cluster:
  slurm.conf: |
    AccountingStorageType=accounting_storage/slurmdbd
    AccountingStorageTRES=license/abaqus
    PreemptType=preempt/qos
    NodeName=n1 CPUs=4
    PartitionName=main Nodes=ALL Default=YES
    Licenses=abaqus:10
  releasable.conf: |
    LicenseName=abaqus,fluent@flex Server=None
  sacctmgr: |
    add qos urgent
    add resource name=fluent server=flex count=10 allowed=100 cluster=harness type=license
  license-server: {abaqus: 10, fluent: 10}
steps:
  - run: releasable doctor
    status: 1
    output: No QOS may preempt another
  - run: sacctmgr -i modify qos urgent set Preempt=normal && releasable doctor --strict
  - run: sacctmgr -i modify qos normal set PreemptMode=requeue
  - run: releasable doctor
    status: 1
    output: modify qos normal set PreemptMode=suspend

  - server: {outside: {fluent: 4}, reserved: {fluent: 2}, queued: {fluent: 3}}
  - run: releasable license-server --server 27000@ctl --feature fluent --free
    output: {matches: '\A4\s*\Z'}
  - run: releasable license-server --server 27000@ctl --feature fluent --sync fluent@flex
  - expect:
      command: &consumed {run: scontrol show lic fluent@flex, output: LastConsumed=6 LastDeficit=6}
  - sbatch: -J waits -L fluent@flex:5
  - server: {state: down}
  - run: releasable license-server --server 27000@ctl --feature fluent --sync fluent@flex
    status: 1
    output: server down
  - server: {state: hung}
  - run: releasable license-server --server 27000@ctl --feature fluent --free --timeout 1
    status: 1
    output: no answer
  - expect: {waits: pending, command: *consumed}
  - server: {state: up, outside: {fluent: 0}}
  - run: releasable license-server --server 27000@ctl --feature fluent --sync fluent@flex
  - expect: {waits: running}
