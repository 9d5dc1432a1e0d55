version: 1
name: without the wrapper, a job under stepmgr is never suspended for its tokens
description: Nothing would keep it from starting a step on them. It can still be cancelled.
requires: [hosts]
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=8 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=brief Nodes=ALL PriorityTier=1 PreemptMode=CANCEL
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
    PrologFlags=Contain
  releasable.conf: |
    LicenseName=abaqus Server=None
steps:
  - sbatch: -J managed --stepmgr -L abaqus:4
  - sbatch: -J plain -L abaqus:3
  - sbatch: -J brief -p brief --stepmgr -L abaqus:3
  - expect: {managed: running, plain: running, brief: running}
  - sbatch: -J large -p urgent -L abaqus:10
  - expect: {large: {is: pending, record: {cause: protected}}}
  - run: scancel <large>
  - sbatch: -J urgent -p urgent -L abaqus:6
  - expect:
      urgent: running
      plain: suspended
      brief: ended
      managed: {is: running, stops: 0}

  - run: scontrol suspend <managed>
  - expect: {managed: {is: suspended, phase: RUNNING}, used: {abaqus: 10}}
  - run: scontrol resume <managed>
  - run: releasable doctor --nodes NONE
    output: ["[stepmgr]", ProctrackType=proctrack/linuxproc_releasable]
  - run: sed -i s,proctrack/linuxproc,proctrack/linuxproc_releasable, /etc/slurm/slurm.conf; releasable doctor
    status: 1
    output: Steps run without this version's proctrack/linuxproc_releasable on n1
