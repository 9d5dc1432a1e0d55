version: 1
name: tokens on a silent node stay withheld when the controller starts anew, until the node is forgotten
description: >
  Slurm has purged the job by then, so only the plugin's state file knows of it.
variants:
  fault:
    reconfigure: {step: {reconfigure: slurmctld}, backup: ""}
    restart: {step: {restart: slurmctld}, backup: ""}
    crash: {step: [{save: slurmctld}, {restart: slurmctld, signal: KILL}], backup: ""}
    takeover: {step: {fail-over: takeover}, backup: SlurmctldHost=backup}
cluster:
  slurm.conf: |
    NodeName=n[1-2] CPUs=4 RealMemory=8000
    PartitionName=low Nodes=ALL Default=YES
    Licenses=abaqus:10,other:1
    MinJobAge=2
    ReturnToService=1
    SlurmctldHost=ctl
    <fault.backup>
  releasable.conf: |
    LicenseName=abaqus,other Server=None
steps:
  # Not a solver: the license server would never hear of its death behind the cut.
  - sbatch: -J first -w n2 -L abaqus:10 --no-requeue --wrap "exec sleep 600"
  - expect: {first: running}
  - cut-off: n2
  - run: scontrol update NodeName=n2 State=DOWN Reason=unreachable
  - sbatch: -J second -w n1 -L abaqus:10
  - expect: {command: {run: scontrol show job <first>, status: failure, output: Invalid job id}}

  - <fault.step>
  # That this job can start shows that the plugin grants tokens again.
  - sbatch: -J probe -w n1 -L other:1
  - run: scontrol update JobId=<probe> Priority=4294967000
  - expect: {probe: running}
  - expect:
      second: {is: pending, record: {cause: node, nodes: n2}}
      first: {processes: running}
      command:
        run: releasable status
        output: {matches: 'n2 +<first> +license/abaqus=10'}
    for: 2

  - node-down: n2
  - run: releasable forget n2
    output: "Freed license/abaqus=10 of job <first>"
  - expect: {second: running, log: "JobId=<first> is taken to be gone from n2"}
