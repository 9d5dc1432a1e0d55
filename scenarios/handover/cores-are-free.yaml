version: 1
name: tokens move even when the urgent job needs none of the victim's cores
variants:
  tokens: [license, gres]
  binding: {bound: "", unbound: --gres-flags=disable-binding}
except: {tokens: license, binding: unbound}
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=4 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
  releasable.conf: |
    LicenseName=abaqus Server=None
steps:
  - sbatch: -J low -n 1 -L abaqus:10 <binding>
  - expect: {low: running}
  - sbatch: -J urgent -p urgent -n 1 -L abaqus:10 <binding>
  - expect: {urgent: running, low: suspended, used: {abaqus: 10}}
    for: 2
  - finish: urgent
  - expect: {low: running}
  - finish: low
  - expect:
      low: {is: completed, lost-work: 0, stops: 1}
