version: 1
name: a handover goes on when the backup dies of giving control back too slowly
description: |
  Slurm 24.11 lets the primary start before the backup's last save. If the primary saves first,
  the backup takes that for a split brain and exits, and the harness starts it again.
requires: [before-slurm-25.05, hosts]
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=4 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
    SlurmctldHost=ctl
    SlurmctldHost=backup
  releasable.conf: |
    LicenseName=abaqus Server=None
steps:
  - sbatch: -J low -L abaqus:10
  - expect: {low: running}
  - fail-over: takeover
  - sbatch: -J urgent -p urgent -L abaqus:10
  - expect: {urgent: running, low: {phase: RELEASED}}
  - save: slurmctld
  - run: |
      until grep -q 'RPC: REQUEST_CONTROL' /var/log/slurm/slurmctld-backup.log; do sleep 0.1; done
      pkill -STOP -x slurmctld
    host: backup
    background: true
  - start: slurmctld
  - save: slurmctld
  - run: pkill -CONT -x slurmctld
    host: backup
  - expect:
      command:
        run: sed -n '/split brain/,$p' /var/log/slurm/slurmctld-backup.log
        output: running in background mode
  - expect: {urgent: running, low: {is: suspended, phase: RELEASED}, used: {abaqus: 10}}
  - finish: urgent
  - expect: {low: {is: running, stops: 1, lost-work: 0}}
