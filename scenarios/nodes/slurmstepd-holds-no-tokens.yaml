version: 1
name: no tokens are withheld for a slurmstepd that outlives its tasks
description: >
  cgroup v2 lists slurmstepd among a step's processes. This one lingers because its srun is
  stopped, and cannot hear that the tasks have ended.
requires: [cgroup-v2]
variants:
  tracker: [cgroup, cgroup_releasable]
cluster:
  slurm.conf: |
    NodeName=n[1-2] CPUs=4 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    Licenses=abaqus:10
    ProctrackType=proctrack/<tracker>
    MessageTimeout=60
    UnkillableStepTimeout=300
  releasable.conf: |
    LicenseName=abaqus Server=None
steps:
  - run: srun -J low -w n1 -L abaqus:10 sleep 1000
    user: alice
    background: true
  - expect: {low: running}
  - run: kill -STOP "$(pgrep -o -x srun)"
  - run: scontrol update node=n1 state=down reason=test
  - sbatch: -J next -w n2 -L abaqus:10
    script: sleep 1000
  - expect:
      next: running
      command: {run: "pgrep -f 'slurmstepd: .<low>[.]0'", host: n1}
  - run: kill -KILL "$(pgrep -o -x srun)"
