version: 1
name: status shows where the tokens are and who waits for whom
variants:
  tokens: [license, gres]
cluster:
  slurm.conf: |
    NodeName=n[1-2] CPUs=4 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
  releasable.conf: |
    LicenseName=abaqus Server=None PostSuspend="/usr/local/bin/gate drain"
steps:
  - sbatch: -J low -L abaqus:10
  - expect: {low: running}
  - close: drain
  - sbatch: -J urgent -p urgent -L abaqus:6
  - expect: {urgent: held, gates: {drain: 1}}
  - run: releasable status --json
    user: bob
    output: ['"lent": 0, "in_transit": 10', '"waits_for": [<low>]', '"waits_for": [<urgent>]']
  - open: drain
  - expect: {urgent: running, low: suspended}
  - run: releasable status
    user: bob
    output: {matches: 'abaqus +10 +6 +4 +10 +0 +0\n[\s\S]*\n<low> +alice +RELEASED +\S+=10 +<urgent> '}
  - run: releasable status --prometheus
    output: {matches: 'releasable_lent_tokens\{resource="\S+abaqus"\} 10\n'}
  - spawn: releasable status --watch --interval 0.2
    as: watcher
  - see: RELEASED
  - finish: urgent
  - see: No job waits for tokens
  - press: ctrl-c
  - exits: 130
  - run: releasable status <low>
    output: given its tokens up once
  - run: releasable status 999
    status: 2
    output: not in the queue
