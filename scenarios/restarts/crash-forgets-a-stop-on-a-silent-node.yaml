version: 1
name: a victim whose stop a crash has lost waits for PreResume, however late its node answers
cluster:
  slurm.conf: |
    NodeName=n[1-2] CPUs=4 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:11
  releasable.conf: |
    LicenseName=abaqus Server=None PostSuspend="/usr/local/bin/gate drain" PreResume="/usr/local/bin/gate resume"
steps:
  - sbatch: -J low -w n1 -L abaqus:10
  - sbatch: -J witness -p urgent -w n2 -L abaqus:1 --hold
  - expect: {low: running}
  - save: slurmctld
  - run: cp -p /var/spool/slurmctld/job_state saved

  - close: [drain, resume]
  - sbatch: -J urgent -p urgent -w n2 -L abaqus:10
  - expect: {urgent: held, low: suspended, gates: {drain: 1}}
  - kill: slurmctld
  - stop: n1
  - run: cp -p saved /var/spool/slurmctld/job_state
  - open: drain
  - start: slurmctld

  # That this job gets a token shows that the pause for the nodes is over.
  - run: scontrol release <witness>
  - expect: {witness: running}
    within: 60
  - start: n1
  - expect:
      low: {is: suspended, stops: 1}
      gates: {resume: 1}
      events: [{event: drain, job: low, cause: recovered}]

  - open: resume
  - expect:
      low: {is: running, holds: {abaqus: 10}, stops: 1, lost-work: 0}
      used: {abaqus: 11}
      log: {lacks: ["error: releasable", underflow, ping_count]}
