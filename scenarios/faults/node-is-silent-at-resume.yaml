version: 1
name: a victim whose node missed the resume continues when the node is back
variants:
  tokens: [license, gres]
  fault:
    slurmd-down: {begin: {kill: n1}, end: {start: n1}}
    cut-off: {begin: {cut-off: n1}, end: {reconnect: n1}}
    both-down: {begin: {stop: n1}, end: [{restart: slurmctld}, {start: n1}]}
except:
  - {tokens: gres, fault: [cut-off, both-down]}
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=4 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
  releasable.conf: |
    LicenseName=abaqus Server=None PostSuspend="/usr/local/bin/gate drain" PreResume="/usr/local/bin/gate resume"
steps:
  - sbatch: -J low -L abaqus:10
  - expect: {low: running}
  - close: resume
  - sbatch: -J urgent -p urgent -L abaqus:10
    script: solver --work 0.2
  - expect: {urgent: completed, gates: {resume: 1}}

  - <fault.begin>
  - open: resume
  - expect:
      low: {state: RUNNING, phase: REACQUIRING, processes: stopped}
      used: {abaqus: 10}
      events: [{event: resume, times: 0}]
    for: 2
  - <fault.end>
  - expect:
      low: {is: running, phase: RUNNING, holds: {abaqus: 10}, lost-work: 0}
      used: {abaqus: 10}
      events: [resume low]
      log: {lacks: ["error: releasable", underflow]}
