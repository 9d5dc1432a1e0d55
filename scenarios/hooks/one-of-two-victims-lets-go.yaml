version: 1
name: a solver that kept its checkout does not wait for it, though another victim's came free
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=8 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
  releasable.conf: |
    LicenseName=abaqus CountProgram="/usr/local/bin/releasable license-server --free --feature abaqus --server 27000@ctl"
steps:
  - sbatch: -J gives -L abaqus:5
  - sbatch: -J keeps -L abaqus:5
    script: solver --lets-go never
  - expect: {gives: running, keeps: running}

  - run: scontrol suspend <keeps> <gives>
  - expect:
      gives: {is: suspended, holds: {abaqus: 0}}
      keeps: {is: suspended, holds: {abaqus: 5}}
      events: [{event: hook, hook: CountProgram, output: "5"}]
  - run: scontrol resume <gives>
    status: any
  - expect: {gives: running}

  - run: scontrol resume <keeps>
    status: any
  - expect: {keeps: running}
    within: 15
