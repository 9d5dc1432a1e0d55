version: 1
name: the urgent job is held until the victim's node is back and has stopped it
variants:
  tokens: [license, gres]
  fault:
    slurmd-down: {begin: {kill: n1}, end: {start: n1}}
    cut-off: {begin: {cut-off: n1}, end: {reconnect: n1}}
except:
  - {tokens: gres, fault: cut-off}
cluster:
  slurm.conf: |
    NodeName=n[1-2] CPUs=4 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
  releasable.conf: |
    LicenseName=abaqus Server=None
steps:
  - sbatch: -J low -w n1 -L abaqus:10
  - expect: {low: running}
  - <fault.begin>
  - sbatch: -J urgent -p urgent -w n2 -L abaqus:6
    when: {tokens: license}
  - sbatch: -J urgent -p urgent -L abaqus:6
    when: {tokens: gres}
  - sbatch: -J third -L abaqus:4
  - expect:
      urgent: {is: held, reason: from job <low>}
      low: {phase: DRAINING, processes: running, holds: {abaqus: 10}}
      third: pending
    for: 3
  - expect: {urgent: {record: {cause: node}}}
    when: {fault: slurmd-down}

  - <fault.end>
  - expect: {urgent: running, third: running, low: {is: suspended, phase: RELEASED}}
  - finish: [urgent, third]
  - expect:
      low: {is: running, lost-work: 0}
      events: [{event: rollback, times: 0}]
      log: {lacks: ["error: releasable", underflow]}
