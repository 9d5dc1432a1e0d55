version: 1
name: a victim whose cores the urgent job has stays stopped through a restart, and then resumes
variants:
  tokens: [license, gres]
  fault:
    restart: {restart: slurmctld}
    reconfigure: {reconfigure: slurmctld}
except:
  - {tokens: license, fault: reconfigure}
  - {tokens: gres, fault: restart}
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=4 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
  releasable.conf: |
    LicenseName=abaqus Server=None PostSuspend="/usr/local/bin/gate drain"
steps:
  - sbatch: -J low -n 4 -L abaqus:10
  - expect: {low: running}
  - close: drain
  - sbatch: -J urgent -p urgent -n 4 -L abaqus:10
  - expect: {urgent: held, gates: {drain: 1}}
  - <fault>
  - expect: {urgent: held, low: suspended, gates: {drain: 2}}
  - open: drain
  - expect: {urgent: running}
  - <fault>
  - sbatch: -J filler
  - expect: {urgent: running, low: suspended, filler: pending, used: {abaqus: 10}}
    for: 2
  - finish: urgent
  - expect: {low: {is: running, stops: 1}, filler: pending, used: {abaqus: 10}}

  # Gang scheduling knows the job again: it gives way to one that only wants its cores.
  - sbatch: -J wide -p urgent -n 4
  - expect: {wide: running, low: {is: suspended, phase: RELEASED}, used: {abaqus: 0}}
  - finish: wide
  - expect:
      low: {is: running, stops: 2, lost-work: 0}
      log: {lacks: ["error: releasable", underflow, ping_count]}
