version: 1
name: a node's late answer does not crash a controller that is shutting down
description: |
  The job has no step, so the answer to its cancellation completes it. Slurm then looks the job up
  in the lists of gang scheduling, which a shutdown frees before it waits for answers.
requires: [hosts]
variants:
  seconds: ["1.5", "4.5", "8"]
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=4 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    Licenses=abaqus:10
    MessageTimeout=10
  releasable.conf: |
    LicenseName=abaqus Server=None
steps:
  - run: salloc --no-shell -J empty -L abaqus:10
  - run: pkill -STOP -x slurmd
    host: n1
  - run: |
      until grep -q 'Saving all slurm state' /var/log/slurm/slurmctld-ctl.log; do sleep 0.1; done
      sleep <seconds>
      pkill -CONT -x slurmd
    host: n1
    background: true
  # One step, as the cancellation waits only MessageTimeout for its answer.
  - run: scancel <empty> && scontrol reconfigure
    status: any
  - expect: {events: [{event: load, times: 2}]}
  - sbatch: -J next -L abaqus:10
  # If the answer found no controller, Slurm asks again only after a minute.
  - expect: {empty: cancelled, next: running}
    within: 120
