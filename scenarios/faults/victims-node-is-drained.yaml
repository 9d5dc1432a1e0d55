version: 1
name: a drained node that holds only a victim shows as draining until the victim has ended
description: >
  Slurm takes it for drained, which tells reboot tooling that no job would be lost.
cluster:
  slurm.conf: |
    NodeName=n[1-2] CPUs=4 RealMemory=8000
    PartitionName=low Nodes=n1 PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=n2 PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
  releasable.conf: |
    LicenseName=abaqus Server=None
steps:
  - sbatch: -J low -c 4 -L abaqus:10
  - expect: {low: running}
  - sbatch: -J urgent -p urgent -L abaqus:10
  - expect: {urgent: running, low: suspended}
  - &drain {run: scontrol update NodeName=n1 State=DRAIN Reason=reboot}
  - &draining
    expect: {command: {run: sinfo --noheader --partition low --format %T, output: draining}}
    for: 1
  - run: scontrol update NodeName=n1 State=RESUME
  - expect: {nodes: {n1: idle}}
  - *drain
  - *draining
  - reconfigure: slurmctld
  - *draining
  - restart: slurmctld
  - *draining
  - &no-underflow {expect: {log: {lacks: [underflow, Invalid state]}}}

  - finish: urgent
  - expect: {low: running}
  - *draining
  - sbatch: -J second -p urgent -L abaqus:10
  - expect: {second: running, low: suspended}
  - *draining
  - run: scancel <low>
  - expect: {command: {run: sinfo --noheader --partition low --format %T, output: drained}}

  - run: scontrol update NodeName=n1 State=RESUME
  - sbatch: -J whole --exclusive --wrap true
  - expect: {whole: completed, nodes: {n1: idle}}
  - *no-underflow
