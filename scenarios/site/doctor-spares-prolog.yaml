version: 1
name: doctor runs no site Prolog unless it is told to check the nodes
requires: [hosts]
cluster:
  slurm.conf: |
    Prolog=/etc/slurm/prolog
    ProctrackType=proctrack/linuxproc_releasable
    NodeName=n[1-2] CPUs=4 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
  releasable.conf: |
    LicenseName=abaqus Server=None PostResume=/bin/true
  /etc/slurm/prolog: |
    #!/bin/sh
    touch /shared/prolog-ran
steps:
  - run: releasable doctor && test ! -e prolog-ran
    output: add --nodes ALL
  - run: releasable doctor --nodes ALL && test -e prolog-ran
    output: {lacks: not-checked}
