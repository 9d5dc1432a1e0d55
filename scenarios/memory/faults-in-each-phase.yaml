version: 1
name: a restart, a cancel or a requeue in any phase leaves no memory lent
description: >
  Slow writes to swap keep the handover in its move, and PreResume in its return. The checker
  watches the kernel's counts throughout, and Slurm's at the end.
requires: [cgroup-v2]
variants:
  phase: [moving, lent, returning]
  fault:
    restart: {restart: slurmctld}
    reconfigure: {reconfigure: slurmctld}
    cancel-victim: {run: scancel <low>}
    requeue-victim: {run: scontrol requeue <low>}
    cancel-urgent: {run: scancel <urgent>}
    requeue-urgent: {run: scontrol requeuehold <urgent>}
except:
  - {phase: returning, fault: cancel-urgent}
  - {phase: returning, fault: requeue-urgent}
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=4 RealMemory=1000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
    SelectTypeParameters=CR_Core_Memory
    ProctrackType=proctrack/cgroup_releasable
  releasable.conf: |
    LicenseName=abaqus Server=None LendMemory=yes PreResume="/usr/local/bin/gate resume"
  cgroup.conf: {copy: cgroup.conf}
  /usr/local/bin/job-cgroup: {copy: job-cgroup}
  /usr/local/bin/swap-speed: |
    #!/bin/sh
    echo "$(cat /sys/block/vda/dev) wbps=$1" >/sys/fs/cgroup/io.max
steps:
  - sbatch: -J low -L abaqus:10 --mem 800
    script: solver --memory 100
  - expect: {low: running}
  - {run: swap-speed 1000000, host: n1, when: {phase: moving}}
  - {close: resume, when: {phase: returning}}
  - sbatch: -J urgent -p urgent -L abaqus:10 --mem 900
  - expect:
      urgent: {is: held, record: {cause: memory}}
      command: {run: job-cgroup <low> 'cat memory.swap.current', host: n1, output: {matches: '\d{7}'}}
    when: {phase: moving}
  - expect: {urgent: running, low: {is: suspended, record: {swapped: at least 700}}}
    when: {phase: [lent, returning]}
  - {finish: urgent, when: {phase: returning}}
  - expect: {low: {phase: REACQUIRING}, gates: {resume: 1}}
    when: {phase: returning}

  - <fault>
  # The resume does not wait for the move.
  - expect: {low: {state: RUNNING, processes: running}}
    within: 6
    when: {phase: moving, fault: [cancel-urgent, requeue-urgent]}
  - {run: swap-speed max, host: n1}
  - open: resume

  - expect: {urgent: running}
    when: {phase: [moving, lent], fault: [restart, reconfigure, cancel-victim, requeue-victim]}
  - expect: {low: {is: suspended, record: {swapped: at least 700}}}
    when: {phase: [moving, lent], fault: [restart, reconfigure]}
  - finish: urgent
    when: {phase: [moving, lent], fault: [restart, reconfigure, cancel-victim, requeue-victim]}
  - expect: {low: cancelled}
    when: {fault: cancel-victim}
  - expect: {low: {is: running, restarts: 1}}
    when: {fault: requeue-victim}
  - expect:
      low: {is: running, lost-work: 0, output: 100 MB are intact}
      command:
        run: job-cgroup <low> 'cat memory.swap.max step_batch/{user,slurm}/memory.swap.max | xargs'
        host: n1
        output: 0 0 max
    when: {fault: [restart, reconfigure, cancel-urgent, requeue-urgent]}
