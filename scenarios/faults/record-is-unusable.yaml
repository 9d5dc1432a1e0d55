version: 1
name: a suspended job whose record is gone or damaged takes its tokens anew, and the log says so
variants:
  tokens: [license, gres]
  record:
    gone: {edit: 's|.releasable/1 RELEASED|(overwritten) RELEASED|', says: no usable record}
    damaged: {edit: 's|/1 RELEASED tokens=|/1 RELEA#ED tok#ns=|', says: is damaged}
    newer: {edit: 's|/1 RELEASED|/9 RELEASED|', says: from a later release}
except:
  - {tokens: gres, record: newer}
  - {tokens: license, record: damaged}
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=4 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
  releasable.conf: |
    LicenseName=abaqus Server=None
steps:
  - sbatch: -J low -L abaqus:10
  - expect: {low: running}
  - sbatch: -J urgent -p urgent -L abaqus:10
  - expect: {urgent: running, low: {phase: RELEASED}}

  - stop: slurmctld
  - run: LC_ALL=C sed -i '<record.edit>' /var/spool/slurmctld/job_state
  - start: slurmctld
  - expect:
      urgent: running
      low: {is: suspended, phase: [RELEASED, WAITING], record: {tokens: {abaqus: 10}}}
      used: {abaqus: 10}
      log: <record.says>
      events: [{event: warning, job: low, message: no usable record}]
    for: 2

  - finish: urgent
  - expect:
      low: {is: running, holds: {abaqus: 10}, stops: 1}
      used: {abaqus: 10}
