version: 1
name: doctor names each setting that silently stops a handover, with the line to change
requires: [hosts, debian]
cluster:
  slurm.conf: |
    PreemptMode=SUSPEND,GANG
    SelectTypeParameters=CR_Core
    ProctrackType=proctrack/linuxproc_releasable
    GresTypes=license
    NodeName=n1 CPUs=4 RealMemory=8000 Gres=license:cfd:4
    NodeName=n2 CPUs=4 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
  gres.conf: |
    NodeName=n1 Name=license Type=cfd Count=4 Flags=CountOnly,Explicit
  releasable.conf: |
    LicenseName=abaqus Server=None PreSuspend=/etc/slurm/let-go PreResume=/etc/slurm/may-resume
    GresName=license:cfd Server=None
  /etc/slurm/let-go: |
    #!/bin/sh
  /etc/slurm/may-resume: |
    #!/bin/sh
  /usr/local/bin/doctor-after: |
    #!/bin/sh
    # Edit slurm.conf for one run of doctor. Below each finding, print the line that it names.
    sed -i.before "$1" /etc/slurm/slurm.conf
    releasable doctor --nodes NONE | while read -r text; do
        echo "$text"
        case $text in
        *' /etc/slurm/slurm.conf:'*) sed -n "${text##*:}p" /etc/slurm/slurm.conf ;;
        esac
    done
    mv /etc/slurm/slurm.conf.before /etc/slurm/slurm.conf
steps:
  - run: releasable doctor --strict
  - run: doctor-after s/SUSPEND,GANG/REQUEUE/
    output:
      contains: Set PreemptMode=REQUEUE,GANG
      matches: 'error \[no-gang\] \S+\nPreemptMode=REQUEUE\n'
  - run: doctor-after s/CR_Core/CR_Core_Memory/
    output:
      contains: Set DefMemPerCPU=1000
      matches: 'error \[memory\] \S+\nSelectTypeParameters=CR_Core_Memory\n'
  - run: doctor-after s/linuxproc_releasable/cgroup/
    output: ["[cgroup-hides-sigtstp] /etc/slurm/cgroup.conf", proctrack/cgroup_releasable]
  - run: releasable doctor --nodes n9
    status: 2
    output: no node n9
  - edit: gres.conf
    replace: ",Explicit"
    with: ""
  - run: releasable doctor --strict
    status: 1
    output: ["[no-explicit] /etc/slurm/gres.conf:1", "Set Flags=CountOnly,Explicit"]
  - run: chmod 644 /etc/slurm/may-resume; releasable doctor
    status: 1
    output: ["[hook] /etc/slurm/releasable.conf:1", chmod 755 /etc/slurm/may-resume]
  - run: scontrol update partition=urgent PriorityTier=1; releasable doctor
    status: 1
    output: runs partition urgent with PriorityTier=1
  # A full node is checked too.
  - sbatch: -J busy -w n2 --exclusive
  - expect: {busy: running}
  - run: rm /etc/slurm/let-go /etc/slurm/releasable.conf
    host: n2
  - run: chmod 644 /etc/slurm/let-go
    host: n1
  - run: releasable doctor
    status: 1
    output:
      - PreSuspend /etc/slurm/let-go does not exist on n2
      - /etc/slurm/releasable.conf is missing on n2
      - PreSuspend /etc/slurm/let-go is not executable by every user on n1
  - run: rm /usr/lib/*/slurm-wlm/proctrack_linuxproc_releasable.so
    host: n1
  - run: releasable doctor
    within: 60
    status: 1
    output: {matches: 'Cannot check the files on n1|releasable.so is missing on n1'}
  - expect: {busy: {is: running, stops: 0}}
