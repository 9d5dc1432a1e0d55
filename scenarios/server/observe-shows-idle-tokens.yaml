version: 1
name: Mode=Observe moves nothing, and shows the tokens that a job leaves idle
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=8 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=2 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=3 PreemptMode=OFF
    Licenses=abaqus:100
  releasable.conf: |
    Mode=Observe
    LicenseName=abaqus Server=27000@ctl PollInterval=1
steps:
  - sbatch: -J greedy -L abaqus:90
    script: exec solver --tokens abaqus:5
  - expect:
      greedy: {work: at least 3}
      events: {event: use, job: greedy, count: 90, requested: 90, checked_out: 5}
      command: {run: releasable status, output: {matches: '<greedy> +alice +\S+ +90 +5 '}}

  # Stock Slurm knows nothing of the desktop.
  - {desktop: pc7, holds: {abaqus: 95}}
  - expect: {events: {event: server, outside: 95}}
  - sbatch: -J unaware -L abaqus:10
    script: sleep 1
  - expect: {unaware: completed}
  - {desktop: pc7, holds: {}}

  - sbatch: -J urgent -p urgent -L abaqus:50
  - expect:
      urgent: pending
      greedy: {is: running, stops: 0}
      events: {event: observe, job: urgent, victims: [greedy]}
  - finish: [greedy, urgent]
  - expect: {urgent: completed, events: end urgent}
  - run: releasable report /var/log/slurm/releasable.jsonl
    output: {matches: '(?is)idle.*alice'}
