version: 1
name: memory that cannot leave is not lent, and nobody is suspended for it twice
requires: [cgroup-v2]
times:
  timeout: {usual: 20, emulated: 60}
variants:
  node:
    no-swap:
      spoil: "mknod /dev/vda b $(tr : ' ' </sys/block/vda/dev) && swapoff /dev/vda"
      pin: ""
      why: no-swap
      status: no swap on disk
      doctor: "On n1, no memory is lent, as jobs have no swap"
    too-little:
      spoil: echo 50M >/sys/fs/cgroup/system.slice/memory.swap.max
      pin: ""
      why: too-little-swap
      status: too little free swap
      doctor: "On n1, jobs have 50 MB of swap"
    pinned: {spoil: "true", pin: --pin, why: pinned, status: locked or pinned, doctor: ""}
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=4 RealMemory=1000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
    SelectTypeParameters=CR_Core_Memory
    ProctrackType=proctrack/cgroup_releasable
  releasable.conf: |
    LicenseName=abaqus Server=None LendMemory=yes ReleaseTimeout=<timeout>
  cgroup.conf: {copy: cgroup.conf}
  /usr/local/bin/job-cgroup: {copy: job-cgroup}
steps:
  - run: <node.spoil>
    host: n1
  - sbatch: -J low -L abaqus:10 --mem 800
    script: solver --memory 120 <node.pin>
    user: root
  - expect: {low: running}
  - sbatch: -J urgent -p urgent -L abaqus:10 --mem 950
  - expect:
      events: [{event: memory, job: low, swap: <node.why>}, {event: rollback, cause: memory}]
      low: {is: running, output: 120 MB are intact, record: {swap: <node.why>}}
      urgent: {is: pending, record: {cause: memory, swap: <node.why>}}
  - run: releasable status <urgent>
    output: <node.status>
  - run: releasable doctor
    status: any
    output: <node.doctor>
    when: {node: [no-swap, too-little]}
  - run: job-cgroup <low> 'cat memory.swap.current'
    host: n1
    output: {matches: '\A0\s*\Z'}
    when: {node: [no-swap, too-little]}

  - restart: slurmctld
  - expect: {low: {is: running, stops: 1}, urgent: pending}
    for: 35
  - finish: low
  - expect: {low: completed, urgent: running}
