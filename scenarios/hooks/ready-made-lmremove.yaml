version: 1
name: the shipped lmremove hook tries until the server agrees, and removes only the victim's checkout
requires: [users]
cluster:
  slurm.conf: |
    NodeName=n[1-2] CPUs=8 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
  releasable.conf: |
    LicenseName=abaqus Server=27000@ctl PostSuspend="/etc/slurm/hooks/lmremove-checkouts abaqus 27000@ctl /etc/slurm/lmutil"
  /etc/slurm/hooks/lmremove-checkouts: {shipped: hooks/lmremove-checkouts}
  /etc/slurm/lmutil: |
    #!/bin/sh
    /usr/local/bin/lmutil "$@"
    status=$?
    echo "$1" >>/shared/calls
    exit $status
steps:
  # Only a pid tells the victim's checkout from one that `no-tokens` could have made.
  - server: {remove-after: 600, pids: true}
  - sbatch: -J low -w n1 -L abaqus:6
    script: solver --lets-go never
  - sbatch: -J same-user -w n2 -L abaqus:2
  - sbatch: -J same-node -w n1 -L abaqus:2
    user: bob
  - sbatch: -J no-tokens -w n1
  - expect: {low: running, same-user: running, same-node: running, no-tokens: running}

  - sbatch: -J urgent -p urgent -w n1 -L abaqus:6
    script: solver --when-refused die
  - expect:
      low: {is: suspended, holds: {abaqus: 6}}
      urgent: held
      file: {path: /shared/calls, contains: lmremove}
    for: 2
  - server: {remove-after: 0}
  - expect:
      urgent: running
      low: {holds: {abaqus: 0}}
      same-user: {holds: {abaqus: 2}}
      same-node: {holds: {abaqus: 2}}
      events:
        - {event: hook, job: low, status: 0, output: [minimum lmremove interval, RELEASABLE_NOTE=removed 10]}

  - finish: urgent
  - expect:
      low: {is: running, holds: {abaqus: 6}, lost-work: 0}
