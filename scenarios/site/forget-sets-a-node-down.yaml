version: 1
name: forget sets a node DOWN if it does not respond, and leaves a drained one that does
cluster:
  slurm.conf: |
    NodeName=n[1-3] CPUs=4 RealMemory=8000
    PartitionName=low Nodes=ALL Default=YES
    Licenses=abaqus:10
    MessageTimeout=3
    ReturnToService=1
  releasable.conf: |
    LicenseName=abaqus Server=None
steps:
  # No process, so nothing outlives the node.
  - run: salloc --no-shell -J first -w n2 -L abaqus:10
  - run: scontrol update NodeName=n3 State=DRAIN 'Reason=the "new" fan is 50% off'
  - kill: n2
  - sleep: 4  # Slurm ignores a failure to reach a node that it has only just heard from.
  - run: scancel <first>
  - sbatch: -J second -w n1 -L abaqus:10
  - expect: {nodes: {n2: not_responding}, first: {state: COMPLETING}, second: pending}
    within: 60

  - run: releasable forget --json n[2-3]
    output: ['"ok": true', '"set_down": ["n2"]']
  - expect:
      second: running
      nodes: {n2: down, n3: idle}
      command:
        run: sinfo -hn n3 -o %E
        output: {matches: '^releasable forget \S+: the "new" fan is 50% off$'}
