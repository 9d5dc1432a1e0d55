version: 1
name: a PostSuspend that fails, hangs, is missing or prints without end is bounded, logged and rolled back
variants:
  hook:
    fails: {command: /etc/slurm/hook fails, log: 'exited with status 3 after [\d.]+ s: "no route to flex'}
    hangs: {command: /etc/slurm/hook hangs, log: 'timed out after <about-that>\.\d+ s: "calling flex'}
    floods: {command: /etc/slurm/hook floods, log: printed more than 1048576 bytes}
    missing: {command: /etc/slurm/gone, log: /etc/slurm/gone is missing}
  tokens: [license, gres]
except:
  - {tokens: gres, hook: floods}
  - {tokens: gres, hook: missing}
times:
  timeout: {usual: 3, emulated: 15}
  about-that: {usual: '[34]', emulated: '1[5-9]'}
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=8 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
  releasable.conf: |
    LicenseName=abaqus Server=None PostSuspend="<hook.command>" HookTimeout=<timeout>
  /etc/slurm/hook: |
    #!/bin/sh
    case $1 in
    fails) echo no route to flex >&2; exit 3 ;;
    hangs) echo calling flex; trap '' TERM; sleep 601 ;;
    floods) yes ;;
    esac
steps:
  - sbatch: -J low -L abaqus:10
  - expect: {low: running}

  - sbatch: -J urgent -p urgent -L abaqus:10
  - expect: {command: {run: "pgrep -fx 'sleep 601' && timeout 2 sinfo"}}
    when: {hook: hangs}
  - expect:
      events:
        - {event: hook, job: low, hook: PostSuspend}
        - {event: rollback, job: urgent, cause: hook}
        - resume low
        - {event: launch, times: 0}
      low: {is: running, holds: {abaqus: 10}}
      urgent: pending
      log: {matches: 'error: releasable: PostSuspend .* for JobId=<low> .*<hook.log>'}
      command: {run: "pgrep -fx 'yes|sleep 601'", status: 1}
    within: 12
