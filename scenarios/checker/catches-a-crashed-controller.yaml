version: 1
name: the checker catches a slurmctld that crashes
breaks: controller
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=4
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
  releasable.conf: |
    LicenseName=abaqus Server=None
steps:
  - run: ulimit -c 0; kill -SEGV "$(cat /run/slurm/slurmctld.pid)"
