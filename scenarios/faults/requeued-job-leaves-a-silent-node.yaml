version: 1
name: a job that is requeued from a silent node starts again on other tokens, and its first ones stay withheld
cluster:
  slurm.conf: |
    NodeName=n[1-2] CPUs=4 RealMemory=8000
    PartitionName=low Nodes=ALL Default=YES
    Licenses=abaqus:10
    ReturnToService=1
  releasable.conf: |
    LicenseName=abaqus Server=None
steps:
  - sbatch: -J first -w n2 -L abaqus:4
  - expect: {first: running}
  - node-down: n2
  - expect:
      command: {run: releasable status <first>, output: its last run may still be on n2}
  - run: scontrol update JobId=<first> ReqNodeList=n1 StartTime=now
  - expect: {first: {is: running, nodes: n1, restarts: 1}}
  - sbatch: -J second -w n1 -L abaqus:4
  - expect: {second: {is: pending, record: {cause: node, nodes: n2}}, used: {abaqus: 4}}
    for: 2

  - run: releasable forget n2
    output: "Freed license/abaqus=4 of job <first>"
  - expect: {second: running, first: {is: running, restarts: 1}}
