version: 1
name: status and doctor name a dead node that withholds tokens, and an administrator can forget it
requires: [users]
cluster:
  slurm.conf: |
    NodeName=n[1-2] CPUs=4 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
  releasable.conf: |
    LicenseName=abaqus Server=None
steps:
  - sbatch: -J first -w n2 -L abaqus:10 --no-requeue
  - expect: {first: running}
  - run: releasable forget n2
    status: 2
    output: n2 responds and is in service
  - node-down: n2
  - sbatch: -J second -w n1 -L abaqus:10
  - expect:
      first: {phase: ENDED, record: {nodes: n2}}
      second: {is: pending, record: {cause: node, nodes: n2}}
      events: [{event: warning, job: first, message: may still run on n2}]

  # As at most sites, users cannot read the state file, and have only the job records.
  - run: chmod o-rx /var/spool/slurmctld
  - run: releasable status
    user: bob
    output: {matches: 'n2 +<first> +license/abaqus=10'}
  - run: releasable status <second>
    user: bob
    output: ["may still use", "releasable forget n2"]
  - run: releasable status <first>
    user: bob
    output: ["may still run on n2", "Processes: "]
  - run: releasable status --prometheus
    output:
      - releasable_withheld_tokens{resource="license/abaqus"} 10
      - releasable_free_tokens{resource="license/abaqus"} 0
      - releasable_silent_nodes 1
  - run: releasable doctor --nodes NONE
    output: ["warning [silent-node]", "releasable forget n2"]

  - run: releasable quiesce --timeout 1
    status: 1
    output: ["Not safe yet", "releasable forget n2"]
  - run: releasable quiesce --undo

  - run: releasable forget n2
    user: alice
    status: 2
    output: only a Slurm administrator
  - run: releasable forget n[2-3]
    status: 2
    output: Slurm has no node n3
  - expect: {second: pending, command: {run: sinfo -hn n2 -o %E, output: {lacks: forget}}}
    for: 2

  - run: releasable forget n2
    output: ["Freed license/abaqus=10 of job <first>", "State=RESUME"]
  - expect:
      second: running
      command:
        - {run: sinfo -hn n2 -o %E, output: {matches: 'releasable forget \S+: scenario'}}
        - {run: releasable status --prometheus, output: releasable_silent_nodes 0}
