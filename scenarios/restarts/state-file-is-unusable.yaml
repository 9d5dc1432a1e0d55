version: 1
name: a state file that cannot be used is kept aside, and frees no token that a silent node may use
variants:
  file:
    missing: rm releasable_state
    cut-short: sed -i '$d' releasable_state
    damaged: sed -i 's/abaqus 10/abaqus 1/' releasable_state
    later-version: sed -i '1s/1$/2/' releasable_state
cluster:
  slurm.conf: |
    NodeName=n[1-2] CPUs=4 RealMemory=8000
    PartitionName=low Nodes=ALL Default=YES
    Licenses=abaqus:10
    MinJobAge=2
    ReturnToService=1
  releasable.conf: |
    LicenseName=abaqus Server=None
steps:
  # Not a solver: the license server would never hear of its death behind the cut.
  - sbatch: -J first -w n2 -L abaqus:10 --no-requeue --wrap "exec sleep 600"
  - expect: {first: running}
  - cut-off: n2
  - run: scontrol update NodeName=n2 State=DOWN Reason=unreachable
  - sbatch: -J second -w n1 -L abaqus:5
  - expect: {command: {run: scontrol show job <first>, status: failure, output: Invalid job id}}

  - stop: slurmctld
  - run: <file>
    folder: /var/spool/slurmctld
    user: slurm
  - start: slurmctld
  - expect:
      second: {is: pending, record: {cause: node, nodes: n2}}
      log: {matches: 'releasable_state.* is kept as .*releasable_state\.unusable\.\d+'}
      events: [{event: warning, message: is kept as}]
      command:
        - run: releasable doctor --nodes NONE
          status: any
          output: ["[state-file] /var/spool/slurmctld/releasable_state.unusable.", "[silent-node]"]
        - {run: releasable status, output: {matches: 'n2 +unknown'}}
    within: 60
  - expect: {second: pending, first: {processes: running}}
    for: 3

  - node-down: n2
  - run: releasable forget n2
  - expect: {second: running}
