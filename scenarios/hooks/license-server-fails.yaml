version: 1
name: a license server that is down or hangs is never read as all free
variants:
  state: [down, hung]
times:
  timeout: {usual: 2, emulated: 10}
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=8 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
  releasable.conf: |
    LicenseName=abaqus \
      CountProgram="/usr/local/bin/releasable license-server --free --feature abaqus --server 27000@ctl --timeout <timeout>"
steps:
  - sbatch: -J low -L abaqus:10
  - expect: {low: running}
  - run: scontrol suspend <low>
  - expect: {low: {is: suspended, holds: {abaqus: 0}, record: {flags: "coreless,letgo"}}}

  - server: {state: <state>}
  - sbatch: -J urgent -p urgent -L abaqus:10
    script: solver --when-refused die
  - expect:
      urgent: {is: held, record: {cause: server}}
      events: [{event: hook, job: urgent, hook: CountProgram, status: 1, times: at least 2}]
  - server: {state: up}
  - expect: {urgent: running}

  - finish: urgent
  - expect: {urgent: completed}
  - server: {state: <state>}
  - run: scontrol resume <low>
    status: any
  - expect:
      low: {is: suspended, phase: WAITING, record: {cause: server}}
  - server: {state: up}
  - expect: {low: running}
