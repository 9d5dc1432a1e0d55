version: 1
name: the note that PostSuspend leaves reaches PreResume and PostCancel, after a restart too
variants:
  tokens: [license, gres]
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=8 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
  releasable.conf: |
    LicenseName=abaqus Server=None PostSuspend=/etc/slurm/leave PreResume=/etc/slurm/take PostCancel=/etc/slurm/take
  /etc/slurm/leave: |
    #!/bin/sh
    echo other output
    echo "RELEASABLE_NOTE=$RELEASABLE_JOB_NAME [101, 102] a=b 100% é"
  /etc/slurm/take: |
    #!/bin/sh
    echo "$RELEASABLE_NOTE" >"/shared/$RELEASABLE_HOOK"
steps:
  - sbatch: -J resumed -L abaqus:5
  - sbatch: -J cancelled -L abaqus:5
  - expect: {resumed: running, cancelled: running}
  - sbatch: -J urgent -p urgent -L abaqus:10
  - expect: {urgent: running}

  - restart: slurmctld
  - run: scancel <cancelled>
  - finish: urgent
  - expect:
      resumed: running
      file:
        - {path: PreResume, equals: "resumed [101, 102] a=b 100% é"}
        - {path: PostCancel, equals: "cancelled [101, 102] a=b 100% é"}
