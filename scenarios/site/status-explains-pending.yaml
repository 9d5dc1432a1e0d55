version: 1
name: status says why a pending job has preempted nobody, within PrivateData
requires: [users]
variants:
  tokens: [license, gres]
cluster:
  slurm.conf: |
    PrivateData=jobs
    SelectTypeParameters=CR_Core_Memory
    DefMemPerCPU=100
    NodeName=n1 CPUs=4 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
  releasable.conf: |
    LicenseName=abaqus Server=None MaxSuspends=1
steps:
  - sbatch: -J low -L abaqus:10 --mem 5000
  - expect: {low: running}
  - sbatch: -J equal -L abaqus:5
    user: bob
  - expect:
      command: {run: releasable status <equal>, user: bob, output: hold too few tokens}
  - run: scancel <equal>
  - sbatch: -J large -p urgent -L abaqus:5 --mem 5000
    user: bob
  - expect:
      command: {run: releasable status <large>, user: bob, output: keeps its memory}
  - run: scontrol hold <large>; releasable status <large>
    output: JobHeldAdmin
  - sbatch: -J urgent -p urgent -L abaqus:5
    user: bob
  - expect: {urgent: running, low: suspended}
  - run: releasable status
    user: bob
    output: {contains: PrivateData may hide, matches: 'abaqus +10 +5 +5 ', lacks: alice}
  - run: releasable status <low>
    user: bob
    status: 2
    output: PrivateData hides it
  - run: releasable status <low>
    user: alice
    output: [a higher-ranked job needs its tokens, "At the latest: unknown", PrivateData hides]
  - finish: urgent
  - expect: {low: running}
  - sbatch: -J again -p urgent -L abaqus:5
  - expect:
      command: {run: releasable status <again>, output: MaxSuspends}
