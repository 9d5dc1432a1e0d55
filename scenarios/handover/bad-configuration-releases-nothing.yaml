version: 1
name: at a first start, a wrong releasable.conf is named with file, line and cause, and nothing moves
variants:
  mistake:
    gpu: {line: GresName=gpu Server=None, ask: "--gres=gpu:1", cause: gpu}
    device-files: {line: GresName=dongle Server=None, ask: "--gres=dongle:1", cause: dongle}
    misspelled-key: {line: LicenseName=abaqus Server=None ReleaseTimout=9, ask: "-L abaqus:10", cause: ReleaseTimout}
    misspelled-name: {line: LicenseName=abacus Server=None, ask: "-L abaqus:10", cause: abacus}
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=4 RealMemory=8000 Gres=gpu:1,dongle:1
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
    GresTypes=gpu,dongle
  releasable.conf: |
    # The mistake is on line 2.
    <mistake.line>
  # Under ConstrainDevices only a job that has the GRES can open these.
  gres.conf: |
    NodeName=n1 Name=gpu File=/dev/full
    NodeName=n1 Name=dongle File=/dev/random
steps:
  - sbatch: -J low <mistake.ask>
  - expect: {low: running}
  - sbatch: -J urgent -p urgent <mistake.ask>
  - expect:
      log: {matches: 'releasable\.conf:2: .*<mistake.cause>'}
  - expect: {urgent: pending, low: {is: running, stops: 0}}
    for: 3
