version: 1
name: a job that carries on without a cut-off node gives up no tokens while it may still run there
description: >
  With --no-kill, Slurm takes a DOWN node out of the job without hearing from it. No later suspend or
  kill is sent there, so the tasks on that node run on, and the job is not chosen as a victim.
variants:
  story:
    preempted: {state: RUNNING}
    draining: {state: SUSPENDED}
    suspended: {state: SUSPENDED}
    cancelled: {state: CANCELLED}
cluster:
  slurm.conf: |
    NodeName=n[1-3] CPUs=4 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
    ReturnToService=1
    SlurmdTimeout=900
  releasable.conf: |
    LicenseName=abaqus Server=None ReleaseTimeout=600
steps:
  - sbatch: -J low -w n[1-2] -N 2 -L abaqus:10 --no-kill
    # An srun that outlived its script would escape proctrack/linuxproc, and wait for n2.
    script: exec srun --no-kill solver --tokens abaqus:5
  - expect: {low: {is: running, holds: {abaqus: 10}}}
  - cut-off: n2
  - sbatch: -J urgent -p urgent -w n3 -L abaqus:10
    when: {story: draining}
  - expect: {urgent: held, low: {state: SUSPENDED}}
    when: {story: draining}

  - run: scontrol update NodeName=n2 State=DOWN Reason=silent
  - expect: {log: "JobId=<low> goes on without n2, which is DOWN"}
  - run: scontrol suspend <low>
    when: {story: suspended}
  - run: scancel <low>
    when: {story: cancelled}
  - sbatch: -J urgent -p urgent -w n3 -L abaqus:10
    when: {story: [preempted, suspended, cancelled]}
  - expect:
      urgent: [held, pending]
      low: {state: <story.state>}
    for: 25  # until Slurm has given up its own kill of the step

  - reconnect: n2
  - expect: {urgent: running}
    within: 60
