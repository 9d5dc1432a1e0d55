version: 1
name: a job is no victim until MinRunTime after its start, and again after its resume
variants:
  tokens: [license, gres]
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=8 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
  releasable.conf: |
    LicenseName=abaqus Server=None MinRunTime=8
steps:
  - sbatch: -J low -L abaqus:10
  - expect: {low: running}
  - sbatch: -J first -p urgent -L abaqus:10
  - expect: {first: {is: pending, record: {cause: protected}}, low: running}
  - expect: {first: running, low: suspended}
  # By the controller's clock: the solver's work lacks however long its launch took.
  - run: |
      python3 - /var/log/slurm/releasable.jsonl <<'END'
      import json, sys
      times = {each["event"]: each["time"] for each in map(json.loads, open(sys.argv[1])) if each["job"] == <low>}
      protected = times["drain"] - times["start"]
      assert 7 <= protected <= 11, protected
      END

  - finish: first
  - expect: {low: running}
  - sbatch: -J second -p urgent -L abaqus:10
  - expect: {second: {is: pending, record: {cause: protected}}, low: running}
    for: 1
  - expect: {second: running, low: suspended}
    within: 13
