version: 1
name: a PreResume that says no twice is tried again, and the victim resumes the third time
variants:
  tokens: [license, gres]
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=8 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
  releasable.conf: |
    LicenseName=abaqus Server=None PreResume=/etc/slurm/third-time
  /etc/slurm/third-time: |
    #!/bin/sh
    echo try >>/shared/tries
    [ "$(wc -l </shared/tries)" -ge 3 ]
steps:
  - sbatch: -J low -L abaqus:10
  - expect: {low: running}
  - sbatch: -J urgent -p urgent -L abaqus:10
  - expect: {urgent: running}
  - sbatch: -J next -L abaqus:10

  - finish: urgent
  - expect:
      low: {is: running, stops: 1, record: {suspends: 1}}
      next: pending
      events:
        - {event: hook, hook: PreResume, status: 1, times: 2}
        - {event: hook, hook: PreResume, status: 0, times: 1}
        - {event: wait, job: low, cause: hook, phase: WAITING}
        - {event: hook, hook: PreResume, status: 0}
        - resume low
