version: 1
name: a job that is suspended between its fork and its exec never runs beside the urgent job
description: >
  proctrack/linuxproc signals no process that is named like slurmstepd. A TaskProlog of that name
  stretches the moment, otherwise a few milliseconds, in which a step has only such processes.
variants:
  tracker: [linuxproc, linuxproc_releasable]
  grace: ["0", "1"]
  cores: {own: "1", shared: "4"}
except:
  - {grace: "1", cores: shared}
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=4 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
    ProctrackType=proctrack/<tracker>
    PreemptParameters=suspend_grace_time=<grace>
    TaskProlog=/etc/slurm/slurmstepd
  releasable.conf: |
    LicenseName=abaqus Server=None
  /etc/slurm/slurmstepd: |
    #!/usr/bin/python3
    import os, time
    if os.environ["SLURM_JOB_PARTITION"] == "low":
        open("/shared/forked", "w").close()
        while not os.path.exists("/shared/exec"):
            time.sleep(0.05)
steps:
  - sbatch: -J low -L abaqus:10 --wrap "exec sleep 600"
  - expect: {file: {path: /shared/forked, exists: true}}
  - sbatch: -J urgent -p urgent -c <cores> -L abaqus:10
  - expect: {urgent: held, low: {state: SUSPENDED}}
    for: 3
    when: {tracker: linuxproc}
  - expect: {low: {state: SUSPENDED}}
    for: 3
    when: {tracker: linuxproc_releasable}

  - run: touch /shared/exec
  - expect: {urgent: running, low: suspended, used: {abaqus: 10}}
    for: 1
    when: {tracker: linuxproc}
  # The wrapper has stopped the task before its exec.
  - expect: {urgent: running, low: {state: SUSPENDED, processes: none}}
    for: 1
    when: {tracker: linuxproc_releasable}
  - finish: urgent
  - expect:
      low: {is: running, restarts: 0}
      log: {lacks: ["error: releasable", underflow]}
