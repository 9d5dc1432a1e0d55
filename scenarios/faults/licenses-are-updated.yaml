version: 1
name: counts follow scontrol update of the licenses of a holder or a held job
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=4 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
  releasable.conf: |
    LicenseName=abaqus Server=None PostSuspend="/usr/local/bin/gate drain"
steps:
  - sbatch: -J low -L abaqus:4 --wrap "sleep 600"
  - sbatch: -J plain --wrap "sleep 600"
  - expect: {low: running, plain: running}
  - run: scontrol update JobId=<low> Licenses=abaqus:7
  - run: scontrol update JobId=<plain> Licenses=abaqus:3
  - expect: {used: {abaqus: 10}}

  - close: drain
  - sbatch: -J urgent -p urgent -L abaqus:9 --wrap "sleep 600"
  - expect:
      urgent: held
      low: {is: suspended, record: {tokens: {abaqus: 7}}}
      plain: {is: suspended, record: {tokens: {abaqus: 3}}}
      used: {abaqus: 9}
  - run: scontrol update JobId=<low> Licenses=abaqus:1
    status: failure
  - run: scontrol update JobId=<urgent> Licenses=abaqus:10
  - expect: {urgent: {is: held, record: {tokens: {abaqus: 10}}}, used: {abaqus: 10}}
  - open: drain
  - expect: {urgent: running, low: suspended, plain: suspended, used: {abaqus: 10}}

  - run: scontrol update JobId=<urgent> Licenses=abaqus:3
  - expect: {urgent: running, used: {abaqus: 6 to 10}}
  - run: scontrol update JobId=<urgent> Licenses=
  - expect:
      urgent: running
      low: running
      plain: running
      used: {abaqus: 10}
      log: {lacks: ["error: releasable", underflow]}
