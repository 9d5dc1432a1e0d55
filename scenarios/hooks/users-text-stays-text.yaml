version: 1
name: hooks get a job's name, comment and folder as text, and none gets its PATH or LD_PRELOAD
requires: [users]
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=8 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
    ProctrackType=proctrack/linuxproc_releasable
  releasable.conf: |
    EventProgram=/etc/slurm/keep
    LicenseName=abaqus Server=None PreSuspend=/etc/slurm/keep PostSuspend=/etc/slurm/keep
  /etc/slurm/keep: |
    #!/bin/sh
    [ "${RELEASABLE_EVENT:-drain}" = drain ] || exit 0
    out=/shared/$RELEASABLE_HOOK
    printf '%s\n' "$RELEASABLE_JOB_NAME" "$RELEASABLE_JOB_COMMENT" "$RELEASABLE_WORK_DIR" >"$out.text"
    echo "uid=$(id -u) path=$PATH preload=${LD_PRELOAD:-none} job=$RELEASABLE_JOB_ID" >"$out.env"
  /etc/slurm/submit: |
    #!/bin/bash
    set -e
    text=$'it\'s "a" $(touch ran) `touch ran`; \\ %s\nsecond line'
    mkdir "/shared/$text" /shared/bin
    printf '%s\n' "$text" "$text" "/shared/$text" >/shared/wanted.text
    printf '#!/bin/sh\n/usr/bin/id -un >>/shared/own-id-ran-as\nexec /usr/bin/id "$@"\n' >/shared/bin/id
    chmod +x /shared/bin/id
    touch /shared/own-id-ran-as
    chmod 666 /shared/own-id-ran-as
    export PATH=/shared/bin:$PATH LD_PRELOAD=libm.so.6 RELEASABLE_JOB_ID=99
    sbatch --parsable --job-name="$text" --comment="$text" --chdir="/shared/$text" -o /shared/low.out \
      -L abaqus:10 --wrap solver
steps:
  - run: /etc/slurm/submit
    user: alice
    output: {equals: "1"}
  - expect:
      server: {in-use: {abaqus: 10}}
  - sbatch: -J urgent -p urgent -L abaqus:10
  - expect: {urgent: running}

  - expect:
      command:
        - run: for hook in PreSuspend PostSuspend EventProgram; do cmp wanted.text $hook.text || exit; done
        - {run: "find /shared -name ran; ls /ran 2>/dev/null; true", output: {equals: ""}}
        - run: python3 -c 'import json, sys; [json.loads(line) for line in sys.stdin]' </var/log/slurm/releasable.jsonl
      file:
        - {path: PreSuspend.env, contains: preload=none job=1, lacks: /shared/bin}
        - {path: PostSuspend.env, contains: preload=none job=1, lacks: /shared/bin}
        - {path: EventProgram.env, contains: preload=none job=1, lacks: /shared/bin}
        - {path: own-id-ran-as, equals: ""}
