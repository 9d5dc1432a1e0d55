version: 1
name: a PreSuspend that fails is bounded, the controller learns of it, and the handover rolls back
variants:
  hook:
    fails: {command: /etc/slurm/hook fails, log: exited with status 3}
    hangs: {command: /etc/slurm/hook hangs, log: 'was killed: it timed out after 8\.'}
    floods: {command: /etc/slurm/hook floods, log: printed more than 1048576 bytes}
    missing: {command: /etc/slurm/gone, log: /etc/slurm/gone is missing}
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=8 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
    ProctrackType=proctrack/linuxproc_releasable
  releasable.conf: |
    LicenseName=abaqus Server=None PreSuspend="<hook.command>" ReleaseTimeout=24
  /etc/slurm/hook: |
    #!/bin/sh
    case $1 in
    fails) echo no such analysis >&2; exit 3 ;;
    hangs) trap '' TERM; sleep 601 ;;
    floods) yes ;;
    esac
steps:
  - sbatch: -J low -L abaqus:10
    script: srun solver --lets-go command
  - expect: {low: running}

  - sbatch: -J urgent -p urgent -L abaqus:10
  - expect:
      events:
        - {event: rollback, job: urgent, cause: hook}
        - resume low
        - {event: hook, job: low, hook: PreSuspend, node: n1, times: 1}
        - {event: release, times: 0}
      low: {is: running, output: {lacks: releasable}}
      log:
        - {of: n1, matches: 'releasable: PreSuspend /.* for JobId=<low> .*<hook.log>'}
        - {matches: 'error: releasable: PreSuspend on n1 for JobId=<low> .*<hook.log>'}
      command: {host: n1, run: "pgrep -fx 'yes|sleep 601'", status: 1}
  - expect:
      log: {of: n1, contains: no such analysis}
    when: {hook: fails}
