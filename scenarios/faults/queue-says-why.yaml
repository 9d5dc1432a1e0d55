version: 1
name: squeue and scontrol tell a user why a job is held or suspended, and for whom
variants:
  tokens: [license, gres]
  name: {plain: license/abaqus, typed: gres/license:abaqus}
except:
  - {tokens: license, name: typed}
  - {tokens: gres, name: plain}
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=4 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
  releasable.conf: |
    LicenseName=abaqus Server=None PostSuspend="/usr/local/bin/gate drain" PreResume="/usr/local/bin/gate resume"
steps:
  - sbatch: -J low -L abaqus:10
  - expect: {low: running}
  - close: [drain, resume]
  - sbatch: -J urgent -p urgent -L abaqus:6
    user: bob
  - expect:
      urgent: {reason: "Held: waiting for <name> from job <low>"}
      low: {reason: "Suspended: <name> lent to job <urgent>"}
      command:
        run: squeue -ho '%j %T %r'
        user: alice
        output:
          - "urgent CONFIGURING Held: waiting for <name> from job <low>"
          - "low SUSPENDED Suspended: <name> lent to job <urgent>"

  - open: drain
  - sbatch: -J second -p urgent -L abaqus:4
  - expect:
      urgent: {is: running, reason: {equals: None}}
      second: running
      low: {reason: "Suspended: <name> lent to job <urgent>"}

  # Slurm clears the reason of any job that is updated.
  - run: scontrol update JobId=<low> Comment=changed
    user: alice
  - expect: {low: {reason: "Suspended: <name> lent to job <urgent>"}}

  - finish: urgent
  - expect: {low: {reason: "Suspended: waiting for <name>"}}
  - finish: second
  - expect: {low: {reason: "Suspended: taking <name> back"}}
  - open: resume
  - expect: {low: {is: running, reason: {equals: None}}}
