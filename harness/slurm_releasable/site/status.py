"""One look at a live cluster: where the tokens are, and who waits for whom."""

import time
from dataclasses import dataclass, field

from slurm_releasable.errors import InputError
from slurm_releasable.site import live
from slurm_releasable.site.explain import asks_for, explain
from slurm_releasable.site.silent_nodes import Silence, SilentNode, find_silence, state_folder
from slurm_releasable.slurm.hostlist import expand_hosts
from slurm_releasable.slurm.record import VICTIM_PHASES
from slurm_releasable.slurm.releasable_conf import (
    SELECT_TYPE,
    ReleasableConf,
    read_releasable_conf,
)

HANDOVER_PHASES = VICTIM_PHASES | {"HOLDING"}


@dataclass(frozen=True)
class ResourceStatus:
    """`total`, `held` and `free` are Slurm's own counts; None where Slurm hides them."""

    name: str
    total: int | None
    held: int | None
    free: int | None
    lent: int
    in_transit: int
    withheld: int


@dataclass(frozen=True)
class JobStatus:
    id: int
    label: str
    name: str
    user: str
    partition: str
    state: str
    phase: str | None
    tokens: dict[str, int]
    waits_for: list[int]
    since: float | None
    cause: str | None
    why: str
    process: str | None
    silent_nodes: list[str]


@dataclass(frozen=True)
class Status:
    """`partial` is true when PrivateData may hide jobs, so `lent` and `in_transit` may be low."""

    time: float
    enabled: bool
    mode: str | None
    partial: bool
    resources: list[ResourceStatus]
    jobs: list[JobStatus]
    notes: list[str]
    silent_nodes: list[SilentNode] = field(default_factory=list)


def in_handover(job: live.Job) -> bool:
    if job.damage:
        return job.state in ("SUSPENDED", "CONFIGURING")
    return job.record is not None and job.record.phase in HANDOVER_PHASES


def cluster_status() -> Status:
    config = live.running_config()
    conf, notes = _releasable_conf(config)
    enabled = config.get("selecttype") == SELECT_TYPE
    if not enabled:
        notes.append(f"the controller runs {config.get('selecttype')}, so nothing is released")
    partial = "jobs" in config.get("privatedata", "").lower() and not live.is_privileged(config)
    if partial:
        notes.append("PrivateData may hide others' jobs; lent and in transit count those shown")
    with_ended = live.jobs(with_ended=True)
    jobs = [job for job in with_ended if not job.ended]
    silence = find_silence(state_folder(config), with_ended) if enabled else Silence()
    notes += _silence_notes(silence)
    counts = live.license_counts()
    configured = [resource.tres for resource in conf.resources] if conf else None
    recorded = [name for job in jobs if job.record for name in job.record.tokens]
    recorded += [name for holder in silence.holders for name in holder.tokens]
    names = list(dict.fromkeys([*(counts if configured is None else configured), *recorded]))
    nodes = live.nodes() if any(name.startswith("gres/") for name in names) else []
    for name in names:
        if name.startswith("gres/") and (count := live.gres_count(name[5:], nodes)):
            counts[name] = count
    shown = [j for j in jobs if in_handover(j) or (j.state == "PENDING" and asks_for(j, names))]
    shown.sort(key=lambda job: (job.state == "PENDING", job.id))
    return Status(
        time.time(),
        enabled,
        conf.mode if conf else None,
        partial,
        [resource_status(name, counts.get(name), jobs, silence) for name in names],
        [status_of(job, configured, enabled) for job in shown],
        notes,
        silence.nodes(),
    )


def job_status(label: str) -> list[JobStatus]:
    """One job, or the parts of an array or a heterogeneous job."""
    config = live.running_config()
    conf, _ = _releasable_conf(config)
    named = (job for job in live.jobs(with_ended=True) if _is_named(job, label))
    found = [job for job in named if not job.ended or _may_still_run(job)]
    if not found:
        hidden = ", or PrivateData hides it" if "jobs" in config.get("privatedata", "") else ""
        raise InputError(f"job {label} is not in the queue: it has ended or never was{hidden}")
    configured = [resource.tres for resource in conf.resources] if conf else None
    return [status_of(job, configured, config.get("selecttype") == SELECT_TYPE) for job in found]


def resource_status(
    name: str, count: live.Count | None, jobs: list[live.Job], silence: Silence
) -> ResourceStatus:
    def tokens(*phases: str) -> int:
        records = (job.record for job in jobs if job.record and job.state != "PENDING")
        return sum(record.tokens.get(name, 0) for record in records if record.phase in phases)

    # A held job's tokens are the very ones that its victims drain, so they count once.
    in_transit = max(tokens("DRAINING"), tokens("HOLDING")) + tokens("REACQUIRING")
    total, held, free = (count.total, count.used, count.free) if count else (None, None, None)
    lent = tokens("RELEASED", "WAITING")
    return ResourceStatus(name, total, held, free, lent, in_transit, silence.withheld(name, free))


def _silence_notes(silence: Silence) -> list[str]:
    notes = [silence.problem] if silence.problem else []
    if silence.withholds_all:
        notes.append(
            "the state file was unusable, so every free token is withheld until each node has "
            "registered or is forgotten"
        )
    if silence.holders and not silence.has_state_file:
        notes.append("without the state file, withheld counts only jobs that Slurm still shows")
    if silence.holders:
        notes.append("if a silent node is really dead, `releasable forget NODE` frees its tokens")
    return notes


def _may_still_run(job: live.Job) -> bool:
    return bool(job.record and job.record.nodes and not job.record.waits_for_nodes)


def _is_named(job: live.Job, label: str) -> bool:
    if label in (str(job.id), job.label) or job.label.startswith((f"{label}_", f"{label}+")):
        return True
    try:
        return "[" in job.label and label in expand_hosts(job.label.split("%")[0].rstrip("]") + "]")
    except ValueError:
        return False


def _releasable_conf(config: dict[str, str]) -> tuple[ReleasableConf | None, list[str]]:
    path = live.conf_path(config)
    try:
        if path is None:
            raise InputError("no slurm.conf is on this host")
        return read_releasable_conf(path.with_name("releasable.conf")), []
    except InputError as error:
        return None, [f"showing every license, releasable or not: {error}"]


def status_of(job: live.Job, resources: list[str] | None = None, enabled: bool = True) -> JobStatus:
    record = job.record
    waits_for = []
    if record and record.phase == "HOLDING":
        waits_for = list(record.from_jobs)
    elif record and record.for_job and record.phase in ("DRAINING", "RELEASED"):
        waits_for = [record.for_job]
    return JobStatus(
        job.id,
        job.label,
        job.name,
        job.user,
        job.partition,
        job.state,
        record.phase if record else None,
        record.tokens if record else {},
        waits_for,
        record.since if record else None,
        record.cause if record else None,
        explain(job, resources, enabled),
        record.process if record else None,
        list(record.nodes) if record else [],
    )
