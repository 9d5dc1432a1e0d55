version: 1
name: with cgroup v2, stepmgr and configless nodes, a suspension is whole
description: >
  This is the node set-up that docs/install.md recommends, with a private /tmp and pam_slurm_adopt.
  The job script starts the solver, and no hook makes it let go.
requires: [cgroup-v2]
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=4 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
    ProctrackType=proctrack/cgroup_releasable
    PreemptParameters=suspend_grace_time=4
    SlurmctldParameters=enable_configless,enable_stepmgr
    JobContainerType=job_container/tmpfs
  /etc/slurm/job_container.conf: |
    AutoBasePath=true
    BasePath=/var/spool/job-tmp
    Dirs=/tmp
  releasable.conf: |
    LicenseName=abaqus Server=None PreSuspend=/etc/slurm/look
  /etc/slurm/look: |
    #!/bin/sh
    echo "$(cat /tmp/mark), oom $(cat /proc/self/oom_score_adj)" >/shared/seen
  /usr/local/bin/listener: {copy: listener}
  /etc/pam.d/adopt: |
    account required pam_slurm_adopt.so service=adopt
  /usr/local/bin/log-in: |
    #!/usr/bin/env python3
    # What sshd does for alice's login; the module adopts the process that calls it.
    import ctypes, os
    pam, session = ctypes.CDLL("libpam.so.0", os.RTLD_GLOBAL), ctypes.c_void_p()
    assert not pam.pam_start(b"adopt", b"alice", (ctypes.c_void_p * 2)(), ctypes.byref(session))
    assert not pam.pam_set_item(session, 4, b"ctl")
    assert not pam.pam_acct_mgmt(session, 0)
    os.chdir("/shared")
    open("login", "w").write(open("/proc/self/cgroup").read())
    os.execlp("listener", "listener", "adopted")
steps:
  - run: rm /etc/slurm/releasable.conf
    host: n1
  - sbatch: -J low -L abaqus:10
    script: |
      echo private >/tmp/mark
      listener child &
      solver
  - expect: {low: running}
  - run: log-in
    host: n1
    background: true
  - expect:
      file: {path: login, contains: step_extern/user}
      command: {run: cat child adopted, output: {contains: ready, times: 2}}

  - sbatch: -J urgent -p urgent -L abaqus:10
    script: solver --when-refused die
  - expect:
      urgent: running
      low: {is: suspended, holds: {abaqus: 0}}
      file: {path: seen, contains: "private, oom 0"}
      command:
        run: cat "/sys/fs/cgroup$(cut -d':' -f3 login)/cgroup.events"
        host: n1
        output: frozen 1
  - run: srun --jobid <low> --overlap -vv touch new-step 2>srun.log
    user: alice
    background: true
  - expect:
      file: [{path: srun.log, contains: requesting job}, {path: new-step, exists: false}]
    for: 4

  - reconfigure: slurmctld
  - finish: urgent
  - expect:
      low: {is: running, holds: {abaqus: 10}, lost-work: 0}
      file: {path: new-step, exists: true}
      command: {run: cat child adopted, output: {matches: '\A(ready SIGTSTP SIGCONT ){2}\s*\Z'}}

  # A job with no tokens gets Slurm's own signals, which go to its tasks alone.
  - sbatch: -J plain
    script: |
      listener plain-child &
      exec listener plain-task
  - expect: {command: {run: cat plain-child plain-task, output: {contains: ready, times: 2}}}
  - run: scontrol suspend <plain>
  - expect:
      plain: suspended
      file: [{path: plain-task, contains: SIGTSTP}, {path: plain-child, lacks: SIG}]
