version: 1
name: a job resumes, or is cleaned up, with the hooks that it was suspended with
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=8 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
    ProctrackType=proctrack/linuxproc_releasable
  releasable.conf: |
    LicenseName=abaqus Server=None PreResume="/usr/local/bin/gate old-pre" \
      PostResume="/usr/local/bin/gate old-post" PostCancel="/usr/local/bin/gate old-cancel"
steps:
  - sbatch: -J low -L abaqus:5
  - sbatch: -J doomed -L abaqus:5
  - expect: {low: running, doomed: running}
  - sbatch: -J urgent -p urgent -L abaqus:10
  - expect: {urgent: running, low: suspended, doomed: suspended}

  - {edit: releasable.conf, text: "# Nothing is releasable."}
  - reconfigure: slurmctld
  - expect: {log: "resources: 0", command: {run: scontrol ping}}
  - edit: releasable.conf
    text: LicenseName=abaqus Server=None PreResume="/usr/local/bin/gate new-pre" PostResume="/usr/local/bin/gate new-post"
  - restart: slurmctld
  - run: scancel <doomed>
  - finish: urgent
  - expect:
      low: running
      gates: {old-pre: 1, old-post: 1, old-cancel: 1, new-pre: 0, new-post: 0}

  - sbatch: -J second -p urgent -L abaqus:10
    script: solver --work 0.2
  - expect:
      second: completed
      low: running
      gates: {old-pre: 1, old-post: 1, new-pre: 1, new-post: 1}
