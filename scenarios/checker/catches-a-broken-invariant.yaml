version: 1
name: the checker catches a broken invariant in the controller's log
breaks: controller
cluster:
  select: stock
  slurm.conf: |
    NodeName=n1 CPUs=4 RealMemory=8000
    PartitionName=low Nodes=ALL Default=YES
steps:
  - run: "echo 'error: releasable: invariant broken: made up' >> /var/log/slurm/slurmctld-ctl.log"
