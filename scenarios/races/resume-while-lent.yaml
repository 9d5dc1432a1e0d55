version: 1
name: scontrol resume is refused while the tokens are lent, and the job resumes later by itself
variants:
  tokens: [license, gres]
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=4 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
  releasable.conf: |
    LicenseName=abaqus Server=None PostSuspend="/usr/local/bin/gate drain"
steps:
  - sbatch: -J low -L abaqus:10
  - expect: {low: running}
  - close: drain
  - sbatch: -J urgent -p urgent -L abaqus:6
  - expect: {urgent: held, gates: {drain: 1}}
  - &refused
    run: scontrol resume <low>
    status: failure
    output: Licenses currently unavailable
  - open: drain
  - sbatch: -J second -p urgent -L abaqus:4
  - expect: {urgent: running, second: running, low: {phase: RELEASED}}
  - *refused
  - finish: urgent
  - expect: {low: {phase: WAITING}}
  - *refused
  - finish: second
  - expect: {low: {is: running, stops: 1}, used: {abaqus: 10}}

  - run: scontrol suspend <low>
  - sbatch: -J borrower -L abaqus:1
  - expect: {borrower: running}
  - *refused
  - finish: borrower
  - expect:
      low: {is: running, stops: 2, fields: {Priority: {matches: "^[1-9]"}}}
      used: {abaqus: 10}
      log: {lacks: ["error: releasable", underflow]}
