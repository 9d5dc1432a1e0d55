version: 1
name: a CountProgram that prints anything but one whole number admits nobody
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=8 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
  releasable.conf: |
    LicenseName=abaqus CountProgram="/bin/cat /shared/count"
steps:
  - sbatch: -J low -L abaqus:10
  - expect: {low: running}
  - run: echo 10 tokens >count
  - sbatch: -J urgent -p urgent -L abaqus:10
  - expect:
      urgent: held
      events: [{event: hook, output: 10 tokens, problem: printed something other than one whole number}]
  - run: echo -10 >count
  - expect:
      urgent: held
      events: [{event: hook, output: "-10", problem: printed something other than one whole number}]

  - run: printf ' 10\r\n' >count
  - expect: {urgent: running}
