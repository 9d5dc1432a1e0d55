version: 1
name: the checker catches a victim whose lent memory is resident
description: Reading a process's memory brings it back from swap, even while it is frozen.
requires: [cgroup-v2]
breaks: over-granted
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=4 RealMemory=1000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
    SelectTypeParameters=CR_Core_Memory
    ProctrackType=proctrack/cgroup_releasable
  releasable.conf: |
    LicenseName=abaqus Server=None LendMemory=yes
  cgroup.conf: {copy: cgroup.conf}
  /usr/local/bin/job-cgroup: {copy: job-cgroup}
  /usr/local/bin/read-memory: |
    #!/usr/bin/env python3
    import sys
    for pid in sys.argv[1:]:
        with open(f"/proc/{pid}/mem", "rb") as memory:
            for line in filter(lambda line: " rw-p " in line, open(f"/proc/{pid}/maps")):
                start, end = (int(each, 16) for each in line.split()[0].split("-"))
                memory.seek(start)
                memory.read(end - start)
steps:
  - sbatch: -J low -L abaqus:10 --mem 800
    script: solver --memory 60
  - expect: {low: running}
  - sbatch: -J urgent -p urgent -L abaqus:10 --mem 970
  - expect: {urgent: running, low: suspended}
  - run: job-cgroup <low> 'read-memory $(cat step_batch/user/*/cgroup.procs)'
    host: n1
  - sleep: 5
