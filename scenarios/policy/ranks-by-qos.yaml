version: 1
name: with preempt/qos, tokens are handed over as they are between partitions
variants:
  preempt: [qos]
  tokens: [license, gres]
cluster:
  slurm.conf: |
    NodeName=n[1-2] CPUs=4 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
    SchedulerTimeSlice=5
  releasable.conf: |
    LicenseName=abaqus Server=None
steps:
  - sbatch: -J left -p low -w n1 -L abaqus:4
  - sbatch: -J right -p low -w n1 -L abaqus:4
  - expect: &both-run {left: running, right: running}

  - sbatch: -J fits -p urgent -w n1 -L abaqus:2
  - expect: {fits: running}
  - sbatch: -J equal -p low -w n1 -L abaqus:4
  - sbatch: -J too-large -p urgent -w n1 -L abaqus:10
  - expect:
      equal: pending
      too-large: pending
      left: {is: running, stops: 0}
      right: {is: running, stops: 0}
    for: 2
  - run: scancel <equal> <too-large> <fits>
  - expect: {used: {abaqus: 8}}

  - sbatch: -J free-cores -p urgent -w n1 -L abaqus:7
  - expect: {free-cores: running, left: suspended, right: suspended, used: {abaqus: 7}}
  - finish: free-cores
  - expect: *both-run

  - sbatch: -J same-cores -p urgent -w n1 -N 1 -n 4 -L abaqus:10
  - expect: {same-cores: running, left: suspended, right: suspended}
  - run: scancel <same-cores>
  - expect: *both-run

  # Within one partition, Slurm gives a higher QOS the cores only at the next time slice.
  - sbatch: -J cores-alone -p urgent -w n1 -N 1 -n 4
  - expect: {cores-alone: running, left: {phase: RELEASED}, right: {phase: RELEASED}, used: {abaqus: 0}}
  - finish: cores-alone
  - expect: *both-run

  - run: scontrol suspend <left>
  - expect: {left: {is: suspended, phase: RELEASED}, used: {abaqus: 4}}
  - run: scontrol resume <left>
  - expect: *both-run

  - sbatch: -J elsewhere -p urgent -w n2 -L abaqus:10
    when: {tokens: license}
  - spawn: srun -J elsewhere -p urgent -w n1 -L abaqus:10 --pty solver
    when: {tokens: gres}
  - expect: {elsewhere: running, left: suspended, right: suspended}
  - run: scancel <right>
  - finish: elsewhere
  - expect:
      left: {is: running, lost-work: 0, restarts: 0}
      used: {abaqus: 4}
