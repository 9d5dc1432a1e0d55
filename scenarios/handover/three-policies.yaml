version: 1
name: one story on stock suspend, stock requeue and the plugin
description: |
  A long job has all ten tokens and 20 s of work. When it has done 8 s, an urgent job asks for them.
variants:
  policy:
    stock suspend: {select: stock, cluster: "SUSPEND,GANG", partition: SUSPEND, extra: ""}
    stock requeue:
      select: stock
      cluster: REQUEUE
      partition: REQUEUE
      extra: PreemptParameters=reclaim_licenses
    releasable: {select: releasable, cluster: "SUSPEND,GANG", partition: SUSPEND, extra: ""}
compare:
  the urgent job waits: urgent wait
  the long job loses: long lost-work
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=4 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=<policy.partition> Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
    PreemptMode=<policy.cluster>
    <policy.extra>
  releasable.conf: |
    LicenseName=abaqus Server=27000@ctl
  select: <policy.select>
steps:
  - sbatch: -J long -n 4 -L abaqus:10
    script: solver --work 20
  - expect: {long: {work: at least 8}}
    within: 60
  - sbatch: -J urgent -p urgent -n 4 -L abaqus:10
    script: solver --work 2
  - expect: {urgent: completed}
    within: 60

  - expect: {long: {is: completed, stops: 0}, urgent: {wait: at least 8}}
    when: {policy: stock suspend}
  - expect: {long: {restarts: 1, lost-work: at least 8}}
    when: {policy: stock requeue}
  - expect: {long: {is: completed, stops: 1, lost-work: 0}}
    within: 60
    when: {policy: releasable}
