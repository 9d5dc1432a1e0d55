version: 1
name: a restart, a cancel or a requeue in any phase leaves no memory lent
description: >
  The steps' lock keeps the handover in its move, and PreResume in its return. The checker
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
steps:
  - sbatch: -J low -L abaqus:10 --mem 800
    script: solver --memory 40
  - expect: {low: running}
  - {close: move, when: {phase: moving}}
  - run: job-cgroup <low> '{ flock 9; gate move; } 9>memory.reclaim'
    host: n1
    background: true
  - expect: {gates: {move: 1}}
  - {close: resume, when: {phase: returning}}
  - sbatch: -J urgent -p urgent -L abaqus:10 --mem 900
  - expect: {urgent: {is: held, record: {cause: memory}}, low: suspended}
    for: 3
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
  - open: move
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
      low: {is: running, lost-work: 0, output: 40 MB are intact}
      command:
        run: job-cgroup <low> 'cat memory.swap.max step_batch/{user,slurm}/memory.swap.max | xargs'
        host: n1
        output: 0 0 max
    when: {fault: [restart, reconfigure, cancel-urgent, requeue-urgent]}
