version: 1
name: a handover outlives a shutdown that a silent client holds up
description: |
  An srun that is suspended between its connect and its request is such a client. Slurm 24.11.5
  waits for it without end, with any select plugin, and the harness then kills the controller.
requires: [hosts]
variants:
  step:
    restart: {restart: slurmctld}
    reconfigure: {reconfigure: slurmctld}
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
  - save: slurmctld
  - run: exec 3<> /dev/tcp/ctl/6817 && touch /shared/connected && cat <&3
    host: n1
    background: true
    status: any
  - run: until [ -e /shared/connected ]; do sleep 0.1; done; scontrol ping
  - <step>
  - expect: {urgent: running, low: {is: suspended, phase: RELEASED}, used: {abaqus: 10}}
  - finish: urgent
  - expect: {low: {is: running, stops: 1, lost-work: 0}}
