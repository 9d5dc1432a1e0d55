#!/bin/bash
# What the steps, jobs and hooks of a chaos run call on the cluster's hosts.
moods=/shared/moods
export LC_ALL=C

# The jobs in these states that hold tokens, and perhaps only those with priority 0.
holders() {
    squeue -hr -t "$1" -S i -o '%i %Q %j' |
        awk -v zero="$2" '$3 !~ /^plain/ && (!zero || $2 == 0) { print $1 }'
}

# If a crash loses the end of a job without tokens, stock Slurm shows it RUNNING for many minutes.
drop_plain_jobs() {
    scancel --name=plain
}

case $1 in
work) # TICKS: a job that makes progress only while it runs, until the drain
    exec {silent}<> <(:) # reading it waits without a process for each tick
    for ((tick = 0; tick < $2; tick++)); do
        [ -e /shared/draining ] && break
        read -rt 0.5 -u "$silent"
    done
    exit 0
    ;;
pick) # STATES N COMMAND...: run the command on the Nth such job, counting round
    mapfile -t jobs < <(holders "$2")
    [ ${#jobs[@]} = 0 ] || "${@:4}" "${jobs[$3 % ${#jobs[@]}]}"
    ;;
resume) # what an operator has suspended
    holders SUSPENDED zero | xargs -rn 1 scontrol resume
    ;;
release) # what an operator has held
    holders PENDING zero | xargs -rn 1 scontrol release
    ;;
reserve) # SETTING...
    scontrol create reservation ReservationName=brief Duration=60 Users=root "${@:2}"
    ;;
unreserve)
    scontrol delete ReservationName=brief
    ;;
trim) # N: keep the N oldest pending jobs of each name, so that the queue stays short
    drop_plain_jobs
    squeue -h -t PENDING -S V -o '%F %j' |
        awk -v most="$2" '++seen[$2] > most { print $1 }' | xargs -r scancel --state=PENDING
    ;;
finish) # let every job end as soon as it can work
    drop_plain_jobs
    touch /shared/draining
    squeue -ho %A | sed 's|^|/shared/.stand-ins/finish-|' | xargs -r touch
    ;;
left) # list the jobs that the drain still waits for
    # After a crash, a job can start beside the slurmstepd of a lost job with the same id.
    # Slurm then drains the node and holds the job, and leaves both to an operator.
    # A crash can also bring a deleted reservation back.
    {
        "$0" unreserve
        sinfo -hN -t DRAIN -o '%N %E' | awk '/Duplicate jobid/ { print $1 }' | sort -u |
            xargs -r -I{} scontrol update NodeName={} State=RESUME
        squeue -hr -t PENDING -o '%i %r' | awk '/launch.failed/ { print $1 }' |
            xargs -rn 1 scontrol release
    } &>/dev/null
    squeue -ho '%i %T %r'
    ;;
mood) # HOOK MOOD
    mkdir -p $moods && echo "$3" >"$moods/$2"
    ;;
hook) # behave as `mood` last said
    mood=well
    [ -e "$moods/$RELEASABLE_HOOK" ] && read -r mood <"$moods/$RELEASABLE_HOOK"
    case $mood in
    slow) sleep 1.5 ;;
    failing) echo "failing on purpose" && exit 1 ;;
    hanging) exec sleep 600 ;;
    esac
    ;;
abaqus) # suspend or resume
    exec /usr/local/bin/abaqus "$2" "job=$RELEASABLE_JOB_ID"
    ;;
*)
    echo "chaos: no command $1" >&2
    exit 2
    ;;
esac
