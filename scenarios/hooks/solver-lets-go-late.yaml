version: 1
name: the urgent job launches only when CountProgram shows the tokens
variants:
  tokens: [license, gres]
  solver:
    late: {options: --delay 5, hook: ""}
    by-hook:
      options: --lets-go never
      hook: PostSuspend="/etc/slurm/remove-later"
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=8 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
  releasable.conf: |
    LicenseName=abaqus <solver.hook> \
      CountProgram="/usr/local/bin/releasable license-server --free --feature abaqus --server 27000@ctl"
  # The hook has ended well before the server has the tokens back.
  /etc/slurm/remove-later: |
    #!/bin/sh
    (sleep 4; lmutil lmremove -h abaqus ctl 27000 101) >/dev/null 2>&1 &
steps:
  - sbatch: -J low -L abaqus:10
    script: solver <solver.options>
  - expect: {low: running}

  - sbatch: -J urgent -p urgent -L abaqus:10
    script: solver --when-refused die
  - expect:
      low: {is: suspended, holds: {abaqus: 10}}
      urgent: {is: held, record: {cause: server}, reason: "Held:"}
  - expect:
      urgent: {is: running, wait: at least 4}
      low: {record: {flags: letgo}}

  - finish: urgent
  - expect:
      urgent: completed
      low: {is: running, holds: {abaqus: 10}}
