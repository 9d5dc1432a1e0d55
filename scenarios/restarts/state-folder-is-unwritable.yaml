version: 1
name: a state file that cannot be replaced stays whole, and catches up when it can
requires: [users]
cluster:
  slurm.conf: |
    NodeName=n[1-2] CPUs=4 RealMemory=8000
    PartitionName=low Nodes=ALL Default=YES
    Licenses=abaqus:10
    ReturnToService=1
  releasable.conf: |
    LicenseName=abaqus Server=None
steps:
  - sbatch: -J first -w n1 -L abaqus:5 --no-requeue
  - sbatch: -J second -w n2 -L abaqus:5 --no-requeue
  - expect: {first: running, second: running}
  - node-down: n1
  - expect: {file: {path: /var/spool/slurmctld/releasable_state, contains: node n1}}

  - run: chmod a-w /var/spool/slurmctld
  - node-down: n2
  - expect:
      log: {matches: 'releasable: .*releasable_state.*Permission denied'}
      file: {path: /var/spool/slurmctld/releasable_state, contains: [node n1, "\nend "], lacks: node n2}

  - run: chmod u+w /var/spool/slurmctld
  - expect: {file: {path: /var/spool/slurmctld/releasable_state, contains: [node n1, node n2]}}
