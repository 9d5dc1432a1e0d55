version: 1
name: a job that is still in its Prolog is no victim until its script runs
variants:
  tokens: [license, gres]
  prolog:
    node: Prolog=/etc/slurm/prolog
    at-allocation: Prolog=/etc/slurm/prolog PrologFlags=Alloc
    controller: PrologSlurmctld=/etc/slurm/prolog
except:
  - {tokens: gres, prolog: [at-allocation, controller]}
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=4 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
    <prolog>
  releasable.conf: |
    LicenseName=abaqus Server=None
  /etc/slurm/prolog: |
    #!/bin/sh
    [ "$SLURM_JOB_PARTITION" = urgent ] || exec /usr/local/bin/gate prolog
steps:
  - close: prolog
  # Not a solver: one that is still starting can miss SIGTSTP, and stop with its checkout.
  - sbatch: -J low -L abaqus:10 --wrap "exec sleep 600"
  - expect: {gates: {prolog: 1}}
  - sbatch: -J urgent -p urgent -L abaqus:10
  - expect: {urgent: pending, low: {processes: none}}
    for: 3

  - open: prolog
  - expect: {urgent: running, low: suspended, used: {abaqus: 10}}
  - finish: urgent
  - expect:
      low: {is: running, restarts: 0}
      log: {lacks: ["error: releasable", underflow]}
