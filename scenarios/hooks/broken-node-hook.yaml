version: 1
name: a PreSuspend that fails is bounded and logged on its node, and only CountProgram shows the harm
variants:
  hook:
    fails: {command: /etc/slurm/hook fails, log: 'exited with status 3 after [\d.]+ s: "no such analysis'}
    hangs: {command: /etc/slurm/hook hangs, log: 'timed out after 2\.\d+ s'}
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
    LicenseName=abaqus PreSuspend="<hook.command>" HookTimeout=2 ReleaseTimeout=6 CountProgram=/etc/slurm/count
  /etc/slurm/count: |
    #!/bin/sh
    lmutil lmstat -a | awk '/^Users of abaqus/ { print $6 - $11 }'
  /etc/slurm/hook: |
    #!/bin/sh
    case $1 in
    fails) echo no such analysis >&2; exit 3 ;;
    hangs) trap '' TERM; sleep 601 ;;
    floods) yes ;;
    esac
steps:
  - sbatch: -J low -L abaqus:10
    script: solver --lets-go command
  - expect: {low: running}

  - sbatch: -J urgent -p urgent -L abaqus:10
  - expect:
      low: {is: suspended, holds: {abaqus: 10}}
      log: {of: n1, matches: 'releasable: PreSuspend .* for JobId=<low> .*<hook.log>'}
      command: {host: n1, run: "pgrep -fx 'yes|sleep 601'", status: 1}
  - expect:
      events: [{event: rollback, job: urgent, cause: server}, resume low]
      low: {is: running, output: {lacks: releasable}}
