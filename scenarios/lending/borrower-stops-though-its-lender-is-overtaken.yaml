version: 1
name: a lender keeps its borrower draining, though a third victim could then resume first
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=8 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:8,other:1
    ProctrackType=proctrack/linuxproc_releasable
  releasable.conf: |
    LicenseName=abaqus,other Server=None PostResume="/usr/local/bin/gate continue"
steps:
  - sbatch: -J lender -L abaqus:8
  - expect: {lender: running}
  - sbatch: -J first -p urgent -L abaqus:1
  - sbatch: -J large -L abaqus:7
  - expect: {first: running, large: running}
  - finish: first
  - expect: {lender: {is: running, phase: RUNNING}, large: suspended}
  - sbatch: -J second -p urgent -L abaqus:6
  - sbatch: -J small -L abaqus:2,other:1
  - expect: {second: running, small: running}
  - sbatch: -J extra -p urgent -L other:1
  - expect: {extra: running, small: suspended}
  - finish: second
  - expect: {lender: {is: running, phase: RUNNING}, large: suspended}

  # The large borrower's resume stays unconfirmed, so it cannot be suspended yet.
  - close: continue
  - sbatch: -J third -p urgent -L abaqus:1
  - expect: {third: running, large: {state: RUNNING, phase: REACQUIRING}}
  - finish: extra
  - expect: {extra: completed}
  - finish: third
  - expect:
      third: completed
      events: [{event: drain, job: large, times: at most 3}]
    within: 20
    for: 5
  - open: continue
  - expect: {lender: running}
