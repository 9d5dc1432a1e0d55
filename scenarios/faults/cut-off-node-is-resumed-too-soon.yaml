version: 1
name: a DOWN node that is put back in service unheard does not free its job's tokens
description: >
  The node stops being DOWN while the job is still completing on its other node. Or an operator clears
  a job that is stuck completing, by setting the node DOWN and resuming it at once.
variants:
  story: [slow-epilog, stuck-completing]
cluster:
  slurm.conf: |
    NodeName=n[1-3] CPUs=4 RealMemory=8000
    PartitionName=low Nodes=ALL Default=YES
    Licenses=abaqus:10
    Epilog=/etc/slurm/epilog
    ReturnToService=1
  releasable.conf: |
    LicenseName=abaqus Server=None
  /etc/slurm/epilog: |
    #!/bin/sh
    exec /usr/local/bin/gate epilog
steps:
  - sbatch: -J first -w n[1-2] -N 2 -L abaqus:10 --no-requeue
    # An srun that outlived its script would escape proctrack/linuxproc, and wait for n2.
    script: exec srun solver --tokens abaqus:5
  - expect: {first: {is: running, holds: {abaqus: 10}}}
  - cut-off: n2

  - repeat: 1
    when: {story: slow-epilog}
    steps:
      - close: epilog
      - run: scontrol update NodeName=n2 State=DOWN Reason=silent
      - expect: {gates: {epilog: 1}}
      - run: scontrol update NodeName=n2 State=RESUME
      - open: epilog
  - repeat: 1
    when: {story: stuck-completing}
    steps:
      - run: scancel <first>
      - expect: {first: {state: COMPLETING}, nodes: {n1: idle}, gates: {epilog: 1}}
        for: 4
      - run: |
          scontrol update NodeName=n2 State=DOWN Reason=stuck &&
            scontrol update NodeName=n2 State=RESUME

  - sbatch: -J second -w n3 -L abaqus:10
  - expect:
      first: {state: [NODE_FAIL, CANCELLED], processes: running}
      second: [pending, held]
      log: "JobId=<first> may still run on n2"
    for: 4

  - reconnect: n2
  - expect: {second: running, first: {processes: none}, log: "JobId=<first> is gone from n2"}
    within: 60
