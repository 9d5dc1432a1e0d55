version: 1
name: a configless node runs hooks with nothing copied but the programs
requires: [hosts]
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=4 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
    ProctrackType=proctrack/linuxproc_releasable
    SlurmctldParameters=enable_configless
  /etc/slurm/acct_gather.conf: |
    Include more.conf
  /etc/slurm/more.conf: |
    # The plugin must not crowd the site's own includes out of what is sent.
  releasable.conf: |
    LicenseName=abaqus Server=None PreSuspend="/usr/local/bin/gate first"
steps:
  - run: rm /etc/slurm/releasable.conf /etc/slurm/more.conf
    host: n1
  - sbatch: -J low -L abaqus:10
  - expect: {low: running}
  - &handover
    - sbatch: -J urgent -p urgent -L abaqus:10
      script: solver --work 0.2
    - expect: {urgent: completed, low: running}
  - expect: {gates: {first: 1}}

  - run: sed -i s/first/second/ /etc/slurm/releasable.conf && releasable doctor
    output: {matches: 'conf-cache/releasable.conf differs from .* on n1\.\s+(Fix: )?Run: scontrol reconfigure'}
  - reconfigure: slurmctld
  - expect:
      command:
        - {run: releasable doctor, output: {lacks: [node-file, not-checked]}}
  - *handover
  - expect: {gates: {first: 1, second: 1}}

  # Whatever configless mode sends, any user can read.
  - run: sed -i s/second/secret/ /etc/slurm/releasable.conf && chown slurm /etc/slurm/releasable.conf && chmod 600 /etc/slurm/releasable.conf
  - reconfigure: slurmctld
  - expect:
      command: {run: releasable doctor, status: any, output: chmod 644 /etc/slurm/releasable.conf}
  - restart: n1
  - run: grep -r secret /run/slurm/conf/
    host: n1
    status: 1
  - run: test -f /run/slurm/conf/more.conf
    host: n1
