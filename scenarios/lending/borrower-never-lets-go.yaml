version: 1
name: a lender waits for the license server, and a borrower that keeps its checkout resumes and is spared
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=8 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
  releasable.conf: |
    LicenseName=abaqus ReleaseTimeout=15 \
      CountProgram="/usr/local/bin/releasable license-server --free --feature abaqus --server 27000@ctl"
steps:
  - sbatch: -J low -L abaqus:10
  - expect: {low: running}
  - sbatch: -J urgent -p urgent -L abaqus:1
  - expect: {urgent: running, low: {record: {flags: letgo}}}
  - sbatch: -J filler -L abaqus:2
    script: solver --lets-go never
  - expect: {filler: running}

  - finish: urgent
  - expect:
      events: [{event: drain, job: filler, cause: reclaimed}, {event: wait, job: low, cause: server}, resume filler]
      filler: {is: running, stops: 1}
      low: suspended
      server: {refusals: 0}
  - finish: filler
  - expect: {low: running}
