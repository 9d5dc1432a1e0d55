version: 1
name: an urgent job that may not be requeued outlasts a failed handover, and runs when tokens come
variants:
  tokens: [license, gres]
  job:
    no-requeue: {submit: {sbatch: -J urgent -p urgent -n 8 --no-requeue -L abaqus:10}, state: PENDING, action: requeue}
    srun: {submit: {spawn: srun -J urgent -p urgent -c 8 -L abaqus:10 solver}, state: SUSPENDED, action: suspend}
    salloc: {submit: {spawn: salloc -J urgent -p urgent -L abaqus:10 srun solver}, state: SUSPENDED, action: suspend}
except:
  - {tokens: gres, job: no-requeue}
  - {tokens: gres, job: salloc}
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=8 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
  releasable.conf: |
    LicenseName=abaqus Server=None PostSuspend=/bin/false
steps:
  - sbatch: -J low -L abaqus:10
  - expect: {low: running}
  - <job.submit>
  - expect: &waiting
      events: [{event: rollback, job: urgent, cause: hook, action: <job.action>}, resume low]
      urgent: {state: <job.state>, processes: none}
      low: running
      used: {abaqus: 10}
  - restart: slurmctld
    when: {job: salloc}
  - expect: *waiting
    for: 2

  - finish: low
  - expect: {low: {is: completed, lost-work: 0}, urgent: running}
    within: 90
  - finish: urgent
  - expect: {urgent: completed, log: {lacks: ["error: releasable: cannot", underflow]}}
