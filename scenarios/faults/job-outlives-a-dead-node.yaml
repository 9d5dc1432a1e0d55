version: 1
name: a job that carries on without a dead node lends its tokens again, and takes them back
description: >
  A running job must first sit out DownNodeDelay, and only once. One that was seen to stop before it
  lost the node has nothing running there, and waits for nothing.
variants:
  story:
    running: {delay: 5}
    released: {delay: UNLIMITED}
    never-preempted: {delay: 2}
cluster:
  slurm.conf: |
    NodeName=n[1-3] CPUs=4 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
  releasable.conf: |
    LicenseName=abaqus Server=None ReleaseTimeout=600 DownNodeDelay=<story.delay>
steps:
  - sbatch: -J low -w n[1-2] -N 2 -L abaqus:10 --no-kill
    # An srun that outlived its script would escape proctrack/linuxproc, and wait for n2.
    script: exec srun --no-kill solver --tokens abaqus:5
  - expect: {low: {is: running, holds: {abaqus: 10}}}
  - sbatch: -J first -p urgent -w n3 -L abaqus:10
    when: {story: released}
  - expect: {first: running, low: {is: suspended, phase: RELEASED}}
    when: {story: released}

  - node-down: n2
  - expect: {log: "Removing failed node n2 from JobId=<low>"}
  - sbatch: -J first -p urgent -w n3 -L abaqus:10
    when: {story: running}
  - repeat: 1
    when: {story: [running, released]}
    steps:
      - expect: {first: running, low: {is: suspended, phase: RELEASED}}
        for: 3
      - run: scancel <first>
  - expect: {low: {state: RUNNING, processes: running}}
    for: 3

  - sbatch: -J second -w n3 -L abaqus:10
  - run: scancel <low>
  - expect: {second: running, log: {lacks: may still run}}
