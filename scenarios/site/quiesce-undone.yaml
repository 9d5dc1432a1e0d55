version: 1
name: quiesce refuses what is unsafe, and can be undone
requires: [users, hosts]
cluster:
  slurm.conf: |
    NodeName=n[1-2] CPUs=4 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
  releasable.conf: |
    LicenseName=abaqus Server=None
steps:
  - run: cp /etc/slurm/releasable.conf before
  - run: releasable quiesce
    user: alice
    status: 2
    output: only root or SlurmUser
  - run: releasable quiesce
    host: n1
    status: 2
    output: run this on the controller, ctl
  - run: echo Mdoe=Enforce >> /etc/slurm/releasable.conf; releasable quiesce
    status: 2
    output: unknown key Mdoe
  - run: (cat before; echo; echo LicenseName=abacus) > /etc/slurm/releasable.conf; releasable quiesce
    status: 2
    output: [the controller refused the change, abacus]
  - run: cp before /etc/slurm/releasable.conf
  - sbatch: -J low -L abaqus:10
  - expect: {low: running}
  - run: releasable quiesce --json
    output: '"safe": true'
  - sbatch: -J urgent -p urgent -L abaqus:10
  - expect: {urgent: {is: pending, record: {cause: quiesced}}, low: {is: running, stops: 0}}
  - run: releasable quiesce --undo && cmp before /etc/slurm/releasable.conf
    output: Mode=Enforce
  - expect: {urgent: running, low: suspended}
