version: 1
name: each hook is told the job, user, nodes, folder, resource, count, cause and the other job
variants:
  tokens: [license, gres]
requires: [users]
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=8 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
    ProctrackType=proctrack/linuxproc_releasable
  releasable.conf: |
    LicenseName=abaqus PreSuspend=/etc/slurm/show PostResume=/etc/slurm/show \
      PostSuspend=/etc/slurm/show PreResume=/etc/slurm/show PostCancel=/etc/slurm/show \
      CountProgram=/etc/slurm/show
  /etc/slurm/show: |
    #!/bin/sh
    { env; echo "as $(id -un) on $(hostname) in $(pwd)."; } >"/shared/$RELEASABLE_HOOK-$RELEASABLE_JOB_ID"
    case $RELEASABLE_HOOK in
    CountProgram) echo 10 ;;
    PostSuspend) echo RELEASABLE_NOTE=kept ;;
    esac
steps:
  - run: mkdir /shared/wing
    user: alice
  - sbatch: -J low --comment=flutter -L abaqus:8
    folder: /shared/wing
    env: {MESH: fine}
  - expect: {low: running}
  - sbatch: -J urgent -p urgent -L abaqus:6
    user: bob
  - expect: {urgent: running}
  - finish: urgent
  - expect: {low: {is: running, phase: RUNNING}}
  - run: scancel <low>

  - expect:
      command:
        run: |
          for hook in PreSuspend PostSuspend PreResume PostResume PostCancel; do
            for pair in HOOK=$hook JOB_ID=<low> JOB_NAME=low JOB_COMMENT=flutter USER=alice \
                UID=$(id -u alice) NODES=n1 WORK_DIR=/shared/wing COUNT=8; do
              grep -qxF RELEASABLE_$pair $hook-<low> || { echo "$hook lacks $pair"; exit 1; }
            done
          done
      file:
        - path: PreSuspend-<low>
          contains: &on-node
            - as alice on n1 in /shared/wing.
            - MESH=fine
            - RELEASABLE_NODE=n1
            - RELEASABLE_CAUSE=preempted
            - RELEASABLE_OTHER_JOB=<urgent>
        - {path: PostResume-<low>, contains: *on-node, matches: RELEASABLE_NOTE=kept}
        - path: PostSuspend-<low>
          contains: &on-controller
            - as slurm on ctl in /.
            - RELEASABLE_CAUSE=preempted
            - RELEASABLE_OTHER_JOB=<urgent>
          lacks: MESH
        - {path: PreResume-<low>, contains: *on-controller, matches: RELEASABLE_NOTE=kept}
        - {path: PostCancel-<low>, contains: [as slurm on ctl, RELEASABLE_CAUSE=cancelled]}
        - path: CountProgram-<urgent>
          contains: [RELEASABLE_USER=bob, RELEASABLE_COUNT=6, RELEASABLE_OTHER_JOB=<low>]
  - run: cat P*-<low> | grep RELEASABLE_RESOURCE | sort -u
    output: {equals: RELEASABLE_RESOURCE=license/abaqus}
    when: {tokens: license}
  - run: cat P*-<low> | grep RELEASABLE_RESOURCE | sort -u
    output: {equals: "RELEASABLE_RESOURCE=gres/license:abaqus"}
    when: {tokens: gres}
