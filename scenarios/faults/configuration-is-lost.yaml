version: 1
name: with releasable.conf broken or gone, the controller says why and finishes the handover
variants:
  tokens: [license, gres]
  file:
    broken:
      edit: {edit: releasable.conf, replace: PreResume, with: PreResumee}
      message: "releasable.conf:1: unknown key"
    missing:
      edit: {edit: releasable.conf, remove: true}
      message: "releasable.conf: "
  phase: [DRAINING, RELEASED]
except:
  - {tokens: license, file: broken, phase: DRAINING}
  - {tokens: license, file: missing, phase: RELEASED}
  - {tokens: gres, file: broken, phase: RELEASED}
  - {tokens: gres, file: missing, phase: DRAINING}
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=4 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
  releasable.conf: |
    LicenseName=abaqus PostSuspend="/usr/local/bin/gate drain" PreResume="/usr/local/bin/gate resume"
steps:
  - sbatch: -J low -L abaqus:10
  - expect: {low: running}
  - close: resume
  - close: drain
    when: {phase: DRAINING}
  - sbatch: -J urgent -p urgent -L abaqus:6
  - expect: {low: {is: suspended, phase: <phase>}}

  - <file.edit>
  - reconfigure: slurmctld
  - expect:
      urgent: running
      low: suspended
      used: {abaqus: 6}
      log: [<file.message>, nothing is released]
    for: 2

  - finish: urgent
  - expect:
      low: {is: running, holds: {abaqus: 10}, lost-work: 0}
      used: {abaqus: 10}
      gates: {resume: 0}
