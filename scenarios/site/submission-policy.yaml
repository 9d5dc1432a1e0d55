version: 1
name: job_submit.lua routes jobs that ask for tokens or GPUs, and rejects those that do not
cluster:
  slurm.conf: |
    JobSubmitPlugins=lua
    GresTypes=gpu
    NodeName=n1 CPUs=16 Gres=gpu:1
    PartitionName=main Nodes=ALL Default=YES
    PartitionName=gpu Nodes=ALL
    PartitionName=abaqus Nodes=ALL PreemptMode=SUSPEND
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:20,abaqus2:1
  gres.conf: |
    Name=gpu File=/dev/zero
  releasable.conf: |
    LicenseName=abaqus Server=None
  job_submit.lua: {shipped: job_submit.lua}
steps:
  - sbatch: -J tokens -H -L abaqus:3
  - sbatch: -J derived -H -L abaqus2,abaqus -n 2 -c 2
  - sbatch: -J named -H -p main -L abaqus:3
  - sbatch: -J alike -H -L abaqus2
  - sbatch: -J per-node -H --gres gpu:1
  - sbatch: -J per-job -H --gpus 1
  - expect:
      tokens: {fields: {Partition: abaqus, Licenses: "abaqus:3"}}
      derived: {fields: {Partition: abaqus, Licenses: "abaqus2,abaqus:8"}}
      named: {fields: {Partition: main}}
      alike: {fields: {Partition: main}}
      per-node: {fields: {Partition: gpu}}
      per-job: {fields: {Partition: gpu}}

  - sbatch: -p urgent -n 8
    status: failure
    output: Add -L abaqus:12
  - sbatch: -p urgent -L abaqus:0
    status: failure
    output: Add -L abaqus:5
  - sbatch: -p main,gpu
    status: failure
    output: Add --gres=gpu:1
  - spawn: srun -p urgent --pty bash
    as: no-tokens
  - see: Add -L abaqus:5
    within: 2
  - exits: failure
    within: 2
  - spawn: srun -p gpu --pty bash
    as: no-gpu
  - see: Add --gres=gpu:1
    within: 2
  - exits: failure
    within: 2

  - run: scontrol update job <alike> Partition=urgent
    user: alice
    status: failure
    output: only for jobs that ask for license/abaqus
  - run: scontrol update job <tokens> Licenses=
    user: alice
    status: failure
    output: only for jobs that ask for license/abaqus
  - run: scontrol update job <tokens> NumCPUs=8
  - run: scontrol update job <derived> NumCPUs=16
  - expect:
      tokens: {fields: {Licenses: "abaqus:3"}}
      derived: {fields: {Licenses: "abaqus2,abaqus:16"}}
