version: 1
name: a victim that runs one short srun after another loses none of them
description: >
  Each suspension outlasts the steps' credentials. The next srun queues before the stop and is woken after
  the resume; one that Slurm had refused as suspended would sleep for a minute.
variants:
  loops: ["1", "3"]
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=4 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
  releasable.conf: |
    LicenseName=abaqus Server=None
steps:
  - sbatch: -J low -n <loops> -L abaqus:10
    script: |
      for loop in $(seq <loops>); do
          until [ -e done ]; do srun -n 1 --exact touch stepped || echo step failed; done &
      done
      wait
  - expect: {file: {path: /shared/stepped, exists: true}}
  - repeat: 2
    steps:
      - sbatch: -J urgent -p urgent -L abaqus:10
      - expect: {urgent: running, low: {state: SUSPENDED}}
      - run: rm -f /shared/stepped
      - expect: {low: suspended}
        for: 6
      - finish: urgent
      - expect: {file: {path: /shared/stepped, exists: true}}
  - expect: {low: {output: {lacks: [step failed, error]}}}
  - run: touch /shared/done
  - expect: {low: completed}
    within: 100
