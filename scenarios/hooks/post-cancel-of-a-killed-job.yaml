version: 1
name: PostCancel runs for a holder that Slurm kills, and not for one that fails by itself
cluster:
  slurm.conf: |
    NodeName=n[1-2] CPUs=8 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
    PartitionName=scavenger Nodes=ALL PriorityTier=1 PreemptMode=CANCEL
  releasable.conf: |
    LicenseName=abaqus Server=None PostCancel=/etc/slurm/note
  /etc/slurm/note: |
    #!/bin/sh
    echo "$RELEASABLE_JOB_NAME:$RELEASABLE_CAUSE" >>/shared/calls
steps:
  - sbatch: -J crashes -L abaqus:1 --wrap "exit 1"
  - expect: {crashes: failed}
  - sbatch: -J preempted -p scavenger -w n1 -L abaqus:8
  - sbatch: -J node-fails --no-requeue -w n2 -L abaqus:2
  - expect: {preempted: running, node-fails: running}

  - sbatch: -J urgent -p urgent -w n1 -L abaqus:8
  - expect: {urgent: running}
  - node-down: n2
  - expect:
      command: {run: sort calls | xargs, output: {equals: "node-fails:killed preempted:killed"}}
