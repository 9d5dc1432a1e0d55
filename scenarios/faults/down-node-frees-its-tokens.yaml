version: 1
name: tokens on a DOWN node come free once it shows the job gone, or after DownNodeDelay
variants:
  node:
    alive:
      delay: UNLIMITED
      fault: {run: scontrol update NodeName=n2 State=DOWN Reason=scenario}
      log: is gone from n2
    dead:
      delay: "4"
      fault: {node-down: n2}
      log: was not seen to be gone from n2 within DownNodeDelay=4
cluster:
  slurm.conf: |
    NodeName=n[1-2] CPUs=4 RealMemory=8000
    PartitionName=low Nodes=ALL Default=YES
    Licenses=abaqus:10
  releasable.conf: |
    LicenseName=abaqus Server=None DownNodeDelay=<node.delay>
steps:
  - sbatch: -J first -w n2 -L abaqus:10 --no-requeue
  - expect: {first: running}
  - sbatch: -J second -w n1 -L abaqus:10
  - <node.fault>
  - expect: {second: running, first: ended, used: {abaqus: 10}, log: <node.log>}
