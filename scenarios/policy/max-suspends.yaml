version: 1
name: a job that was suspended MaxSuspends times is passed over, after a restart too
variants:
  tokens: [license, gres]
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=8 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
  releasable.conf: |
    LicenseName=abaqus Server=None MaxSuspends=1
steps:
  - sbatch: -J small -L abaqus:4
  - sbatch: -J large -L abaqus:6
  - expect: &both-run {small: running, large: running}
  - sbatch: -J first -p urgent -L abaqus:4
  - expect: {first: running, small: suspended}
  - finish: first
  - expect: *both-run

  - restart: slurmctld
  - sbatch: -J second -p urgent -L abaqus:4
  - expect: {second: running, large: suspended, small: {is: running, stops: 1}}
  - finish: second
  - expect: *both-run

  - sbatch: -J third -p urgent -L abaqus:4
  - expect:
      third: {is: pending, record: {cause: protected}}
      small: {stops: 1}
      large: {stops: 1}
