version: 1
name: the event log goes on in a new file after a rotation, with no signal and no line lost
variants:
  rotation:
    rename: mv $log $log.1
    create: mv $log $log.1 && cp -p --attributes-only $log.1 $log
    copytruncate: cp $log $log.1 && truncate -s 0 $log
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=8 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
  releasable.conf: |
    LicenseName=abaqus Server=None
steps:
  - sbatch: -J low -L abaqus:10
  - expect: {low: running}
  - sbatch: -J urgent -p urgent -L abaqus:10
  - expect: {urgent: running, events: [launch urgent]}

  - run: log=/var/log/slurm/releasable.jsonl; <rotation>
  - finish: urgent
  - expect:
      low: running
      file:
        - {path: /var/log/slurm/releasable.jsonl.1, matches: '"event":"launch".*\n\Z'}
        - {path: /var/log/slurm/releasable.jsonl, matches: '\A\{[^\n]*"event":"end"', contains: '"event":"resume"'}
