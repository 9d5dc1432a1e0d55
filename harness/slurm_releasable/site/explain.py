"""Say in words why a job is where it is."""

from datetime import UTC, datetime

from slurm_releasable.site.live import Job
from slurm_releasable.slurm.hostlist import fold_hosts
from slurm_releasable.slurm.record import SUSPEND_CAUSES, SWAP_FAILURES, Record

NO_SERVER_FIX = "add Server=PORT@HOST, or Server=None if no license server needs asking"
_PENDING = {
    "no-server": "nothing is lent, as releasable.conf has neither Server nor CountProgram for "
    "its resource",
    "server": "the license server has too few tokens for it, because of use outside Slurm or "
    "Headroom, or does not answer",
    "owned": "other accounts own the tokens that it needs: they use them within their shares, or "
    "it could not be preempted to give them back",
    "no-victims": "the running jobs that it outranks and may suspend hold too few tokens",
    "protected": "the tokens are held by jobs that MinRunTime, MaxSuspends, MaxSuspendTime or "
    "Interactive protects, whose last handover failed, or that have a stepmgr where "
    "ProctrackType is no _releasable one",
    "reservation": "its time limit would push the jobs that hold the tokens past the end of their "
    "reservation, or into another one; a shorter time limit may do",
    "claimed": "the free tokens are still draining, or are kept for a suspended job that goes "
    "first or could not take them back, or the controller has just started",
    "resources": "it could get the tokens, but would still lack cores, memory or nodes; "
    "a suspended job keeps its memory, unless LendMemory lends it",
    "memory": "it needs the memory of the jobs that it would suspend, which cannot be lent",
    "backoff": "its last handover failed",
    "quiesced": "releasable.conf has Mode=Quiesce or Mode=Observe",
    "node": "jobs on a silent node may still use the tokens that it needs",
    "invariant": "the plugin found its own counts of this resource inconsistent, and starts no "
    'handover while they are; please report the "invariant broken" lines of the slurmctld log',
}
_TOO_LARGE = (
    "it asks for more than they can give: each keeps about 1% and 16 MB, unless the node's "
    "MemSpecLimit has room for that"
)
_WAITING = {
    "tokens": "not enough tokens are free yet",
    "cores": "another job has its cores",
    "memory": "another job still has its memory",
    "limit": "that would exceed a limit of its account, user or QOS",
    "server": "the license server shows too few free tokens, or CountProgram fails",
    "headroom": "its tokens are kept free for people outside Slurm, until two polls show room",
    "hook": "PreResume postponed the resume",
    "node": "one of its nodes does not answer",
}
_HELD = {
    "server": "the license server does not show its tokens free yet, or cannot be asked",
    "memory": "its victims' memory is being moved to swap",
    "boot": "its nodes are being powered up, and its victims run on until they are",
    "hook": "a victim's PreSuspend or PostSuspend failed",
    "node": "a victim's node does not answer",
}
# For any other reason, Slurm does not get as far as asking the plugin.
SCHEDULER_REASONS = {"", "None", "Resources", "Licenses"}


def clock(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def explain(job: Job, resources: list[str] | None, enabled: bool = True) -> str:
    """`resources` are the releasable ones, or None if releasable.conf cannot be read."""
    if job.damage:
        return job.damage
    if job.state == "PENDING":
        return _pending(job, resources, enabled)
    if job.record is None:
        return "it has taken no part in a handover"
    if job.state == "RUNNING" and job.record.phase == "DRAINING" and not job.record.nodes:
        return "about to be suspended, once the job that needs its tokens has its nodes up"
    if job.record.waits_for_nodes or not job.record.nodes:
        return _in_handover(job.record) + _memory(job.record)
    nodes = fold_hosts(job.record.nodes)
    withheld = f"it may still run on {nodes}, so its tokens are withheld; {_remedy(nodes)}"
    is_over = job.record.phase in ("ENDED", "RUNNING")
    return withheld if is_over else f"{_in_handover(job.record)}; {withheld}"


def asks_for(job: Job, resources: list[str]) -> bool:
    return any(job.asks(resource) for resource in resources)


def why_no_victim(job: Job, deterred: list[str]) -> str | None:
    """For a running holder. `deterred` outrank it, and are pending for the cause `reservation`."""
    if not job.reservation and not deterred:
        return None
    own = f"past the end of its reservation {job.reservation}, or " if job.reservation else ""
    rule = f"it is no victim of a job whose time limit would push it {own}into another reservation"
    return f"{rule}; job {', '.join(deterred)} waits for such a reason" if deterred else rule


def _why_not_lent(record: Record) -> str:
    return SWAP_FAILURES.get(record.swap or "", f"the plugin gives swap={record.swap}")


def _memory(record: Record) -> str:
    """What has become of a victim's memory, as a further clause."""
    if record.swapped:
        return f"; {record.swapped} MB of its memory are in swap, and lent"
    if record.swap:
        return f"; its memory is not lent, as {_why_not_lent(record)}"
    return "; its memory is being moved to swap" if "swap" in record.flags else ""


def _remedy(nodes: str) -> str:
    return f"if {nodes} is really dead, an administrator can run `releasable forget {nodes}`"


def _silent_nodes(record: Record) -> str | None:
    """Why a job waits for other jobs' nodes, if it does."""
    if not record.waits_for_nodes or not record.nodes:
        return None
    nodes = fold_hosts(record.nodes)
    return f"jobs on the silent {nodes} may still use the tokens that it needs; {_remedy(nodes)}"


def _retry(record: Record) -> str:
    if record.cause != "backoff" or not record.retry:
        return ""
    return f"; it takes tokens that come free, and may preempt again at {clock(record.retry)}"


def _pending(job: Job, resources: list[str] | None, enabled: bool) -> str:
    if not enabled:
        return "the controller does not run select/cons_tres_releasable"
    if job.record and job.record.phase == "ENDED" and job.record.nodes:
        nodes = fold_hosts(job.record.nodes)
        return (
            f"it was requeued, and its last run may still be on {nodes}, so those tokens are "
            f"withheld; {_remedy(nodes)}. Slurm's reason is {job.reason}"
        )
    record = job.record if job.record and job.record.phase == "PENDING" else None
    if record and (job.reason in SCHEDULER_REASONS | {"Priority"} or record.cause == "backoff"):
        why = _PENDING.get(record.cause or "", f"the plugin gives the cause {record.cause}")
        why = _silent_nodes(record) or why
        if record.cause == "memory":
            why += f", as {_why_not_lent(record) if record.swap else _TOO_LARGE}"
        return f"{why}{_retry(record)}"
    if not record and (
        not job.requests or (resources is not None and not asks_for(job, resources))
    ):
        return f"it asks for no releasable tokens; Slurm's reason is {job.reason}"
    if job.reason == "Priority":
        return "jobs of higher priority are ahead of it, so Slurm has not tried it yet"
    if job.reason not in SCHEDULER_REASONS:
        return f"Slurm does not try to start it, for the reason {job.reason}"
    return (
        f"the plugin has not found it short of tokens; Slurm's reason is {job.reason}. "
        "If this lasts, run `releasable doctor`"
    )


def _in_handover(record: Record) -> str:
    cause = record.cause or ""
    why = record.fields.get("why", cause)
    suspended = SUSPEND_CAUSES.get(why, f"cause {why}")
    match record.phase:
        case "DRAINING" | "RELEASED" | "WAITING" if cause == "backoff":
            return f"suspended before its launch: its last handover failed{_retry(record)}"
        case "HOLDING" if silent := _silent_nodes(record):
            return f"held before launch: {silent}"
        case "WAITING" if silent := _silent_nodes(record):
            return f"first in line to resume, but {silent}"
        case "HOLDING":
            return f"held before launch: {_HELD.get(cause, 'its tokens are not really free yet')}"
        case "DRAINING" if cause == "server":
            return f"stopped, but the license server still shows its checkouts: {suspended}"
        case "DRAINING":
            return f"being stopped: {suspended}"
        case "RELEASED":
            return f"suspended: {suspended}"
        case "WAITING":
            return f"first in line to resume, but {_WAITING.get(cause, f'for the cause {cause}')}"
        case "REACQUIRING":
            return "has its tokens back, and is resuming"
        case "RUNNING" if cause == "slice":
            return f"it keeps its tokens: {SUSPEND_CAUSES[cause]}"
        case _ if not record.suspends:
            return "its handover is over, and it has never given its tokens up"
        case _:
            times = "once" if record.suspends == 1 else f"{record.suspends} times"
            return f"its handover is over; it has given its tokens up {times}"
