version: 1
name: a hook that another user could change is not run
requires: [users]
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=8 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
    ProctrackType=proctrack/linuxproc_releasable
  releasable.conf: |
    EventProgram=/etc/slurm/link
    LicenseName=abaqus Server=None PreSuspend=/etc/slurm/writable PostSuspend=/etc/slurm/owned \
      PostCancel=/etc/slurm/open/hook OnReleaseFailure=Proceed
  /etc/slurm/writable: {mode: "777", text: &hook "#!/bin/sh\ntouch /shared/$RELEASABLE_HOOK.ran\n"}
  /etc/slurm/owned: {owner: alice, text: *hook}
  /etc/slurm/open/hook: *hook
steps:
  - run: chmod 777 /etc/slurm/open && ln -s owned /etc/slurm/link
  - sbatch: -J low -L abaqus:10
  - expect: {low: running}
  - sbatch: -J urgent -p urgent -L abaqus:10
  - expect: {urgent: running, low: suspended}
  - run: scancel <urgent> <low>

  - expect:
      log:
        - {of: n1, contains: "was refused: /etc/slurm/writable is writable by others"}
        - matches: "PostSuspend .* was refused: /etc/slurm/owned belongs to neither root nor SlurmUser"
        - matches: "EventProgram .* was refused: /etc/slurm/owned belongs to neither"
        - matches: "PostCancel .* was refused: /etc/slurm/open is writable by others"
  - run: ls /shared
    output: {lacks: .ran}
