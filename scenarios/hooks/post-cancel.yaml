version: 1
name: PostCancel runs once for a holder that is cancelled or requeued, running or suspended, and for no other job
variants:
  tokens: [license, gres]
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=8 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
  releasable.conf: |
    LicenseName=abaqus Server=None PostCancel=/etc/slurm/note
  /etc/slurm/note: |
    #!/bin/sh
    echo "$RELEASABLE_JOB_NAME:$RELEASABLE_CAUSE:$RELEASABLE_COUNT:$RELEASABLE_NODES" >>/shared/calls
steps:
  - sbatch: -J runs -L abaqus:1
  - sbatch: -J requeued -L abaqus:2
  - sbatch: -J victim -L abaqus:7
  - sbatch: -J plain
  - expect: {runs: running, requeued: running, victim: running, plain: running}
  - sbatch: -J queued -L abaqus:10
  - sbatch: -J urgent -p urgent -L abaqus:7
  - expect: {urgent: running, victim: suspended}

  - run: scancel <queued> <plain> <victim> <runs> && scontrol requeuehold <requeued>
  - finish: urgent
  - expect:
      urgent: completed
      used: {abaqus: 0}
      command:
        run: sort calls | xargs
        output: {equals: "requeued:requeued:2:n1 runs:cancelled:1:n1 victim:cancelled:7:n1"}
    for: 2
