version: 1
name: a victim that an operator suspends stays suspended until the operator resumes it
variants:
  tokens: [license, gres]
  phase: [DRAINING, RELEASED, WAITING, REACQUIRING]
except:
  - {tokens: license, phase: [DRAINING, WAITING]}
  - {tokens: gres, phase: [RELEASED, REACQUIRING]}
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=4 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
  releasable.conf: |
    LicenseName=abaqus Server=None PostSuspend="/usr/local/bin/gate drain" PreResume="/usr/local/bin/gate resume"
steps:
  - sbatch: -J low -n 2 -L abaqus:10
  - expect: {low: running}
  - close: drain
    when: {phase: DRAINING}
  - close: resume
  - sbatch: -J urgent -p urgent -L abaqus:6
  - sbatch: -J second -p urgent -L abaqus:4
  - expect: {urgent: running, second: running}
    when: {phase: [RELEASED, WAITING, REACQUIRING]}
  - finish: urgent
    when: {phase: [WAITING, REACQUIRING]}
  - finish: second
    when: {phase: REACQUIRING}
  - expect: {low: {is: suspended, phase: <phase>}}

  - run: scontrol suspend <low>
    status: any
  - open: [drain, resume]
  - finish: [urgent, second]
  - expect: &parked
      urgent: completed
      second: completed
      low: {is: suspended, phase: RELEASED, reason: "Suspended: by an operator"}
      used: {abaqus: 0}
  - reconfigure: slurmctld
    when: {phase: [RELEASED, WAITING]}
  - expect: *parked
    for: 2

  # PreResume must run first, so the command can only say that the resume is in progress.
  - run: scontrol resume <low>
    status: any
  - expect: {low: {is: running, stops: 1}, used: {abaqus: 10}}

  # Its cores are counted once, and gang scheduling can still take them.
  - sbatch: -J fits -n 2
  - sbatch: -J too-many
  - expect: {fits: running, too-many: pending}
  - sbatch: -J wide -p urgent -n 4
  - expect:
      wide: running
      low: suspended
      log: {lacks: ["error: releasable", underflow]}
