version: 1
name: the tokens of a job on a cut-off node that is set DOWN wait until the job is seen to be gone
description: >
  Slurm ends a job on a DOWN node without hearing from that node, and frees its licenses, while the
  job's processes run on.
variants:
  story: [victim, requeued, cancelled]
cluster:
  slurm.conf: |
    NodeName=n[1-2] CPUs=4 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
    ReturnToService=1
  releasable.conf: |
    LicenseName=abaqus Server=None
steps:
  - sbatch: -J low -w n2 -L abaqus:10
  - expect: {low: running}
  - cut-off: n2
  - sbatch: -J urgent -p urgent -w n1 -L abaqus:10
    when: {story: victim}
  - expect: {urgent: held, low: {processes: running}}
    when: {story: victim}
  - run: scancel <low>
    when: {story: cancelled}

  - run: scontrol update NodeName=n2 State=DOWN Reason=silent
  - sbatch: -J urgent -p urgent -w n1 -L abaqus:10
    when: {story: [requeued, cancelled]}
  - run: scontrol update JobId=<low> ReqNodeList=n1 StartTime=now
    when: {story: requeued}
  - expect:
      urgent: [held, pending]
      low: {state: [PENDING, CANCELLED], processes: running}
      log: "JobId=<low> may still run on n2, which is DOWN"
    for: 8

  - reconnect: n2
  - expect: {urgent: running, low: {processes: none}, log: "JobId=<low> is gone from n2"}
    within: 60
