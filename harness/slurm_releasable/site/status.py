"""One look at a live cluster: where the tokens are, and who waits for whom."""

import re
from dataclasses import dataclass, field, replace

from slurm_releasable.errors import InputError
from slurm_releasable.site import live
from slurm_releasable.site.explain import asks_for, explain, why_no_victim
from slurm_releasable.site.notes import JobDetails, cluster_notes
from slurm_releasable.site.outlook import Blocker, Outlook, Outlooks
from slurm_releasable.site.owners import OwnerStatus, owner_statuses
from slurm_releasable.site.queue import Queue
from slurm_releasable.site.servers import ServerStatus
from slurm_releasable.site.silent_nodes import Silence, SilentNode
from slurm_releasable.site.survey import Survey, free_tokens, queue_of, take_survey
from slurm_releasable.slurm.record import VICTIM_PHASES
from slurm_releasable.slurm.status_file import Counters

HANDOVER_PHASES = VICTIM_PHASES | {"HOLDING"}
_MOST_DETERRED = 5


@dataclass(frozen=True)
class ResourceStatus:
    """`total`, `held` and `free` come from Slurm's own counts; None where Slurm hides them."""

    name: str
    total: int | None
    held: int | None
    free: int | None
    lent: int
    in_transit: int
    withheld: int
    lacks_server: bool = False
    poll_interval: int | None = None
    server: ServerStatus | None = None
    owners: list[OwnerStatus] = field(default_factory=list)


@dataclass(frozen=True)
class JobStatus:
    """`waits_for` has the jobs that the record names, even hidden ones, and then `blockers`."""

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
    waits_for_labels: list[str]
    blockers: list[Blocker]
    blocker_count: int
    latest: float | None
    caveats: list[str]
    account: str
    details: list[str] = field(default_factory=list)
    swapped: int = 0
    swap: str | None = None


@dataclass(frozen=True)
class Status:
    """`partial` is true when PrivateData may hide jobs, so `lent` and `in_transit` may be low.

    `started` and `counters` are None where the plugin's status file cannot be read.
    """

    time: float
    enabled: bool
    mode: str | None
    partial: bool
    resources: list[ResourceStatus]
    jobs: list[JobStatus]
    notes: list[str]
    silent_nodes: list[SilentNode] = field(default_factory=list)
    config_mistake: str | None = None
    config_stale: bool = False
    started: float | None = None
    counters: Counters | None = None


@dataclass(frozen=True)
class JobsStatus:
    """One job, or the parts of an array or a heterogeneous job."""

    time: float
    jobs: list[JobStatus]
    config_mistake: str | None


def in_handover(job: live.Job) -> bool:
    if job.damage:
        return job.state in ("SUSPENDED", "CONFIGURING")
    return job.record is not None and job.record.phase in HANDOVER_PHASES


def cluster_status(with_outlook: bool = True) -> Status:
    """Without the outlook, fewer questions go to Slurm and none to slurmdbd."""
    survey = take_survey()
    jobs, names, state = survey.jobs, list(survey.counts), survey.conf_state
    shown = [j for j in jobs if in_handover(j) or (j.state == "PENDING" and asks_for(j, names))]
    shown.sort(key=lambda job: (job.state == "PENDING", job.id))
    labels = _labels(survey)
    return Status(
        survey.time,
        survey.enabled,
        survey.conf.mode if survey.conf else None,
        survey.is_partial,
        [_resource(name, survey) for name in names],
        _statuses(shown, survey, with_outlook),
        cluster_notes(survey),
        [
            replace(node, job_labels=[labels.get(number, str(number)) for number in node.jobs])
            for node in survey.silence.nodes()
        ],
        state.mistake,
        bool(state.mistake or state.is_unread),
        survey.view.file.started if survey.view.file else None,
        survey.view.counters,
    )


def job_status(label: str) -> JobsStatus:
    survey = take_survey()
    known = [*survey.jobs, *filter(_may_still_run, survey.ended)]
    found = [named for job in known if (named := as_named(job, label))]
    if not found:
        hidden = ", or PrivateData hides it" if survey.is_partial else ""
        raise InputError(f"job {label} is not in the queue: it has ended or never was{hidden}")
    return JobsStatus(survey.time, _statuses(found, survey, True), survey.conf_state.mistake)


def resource_status(
    name: str, count: live.Count | None, jobs: list[live.Job], silence: Silence
) -> ResourceStatus:
    def tokens(*phases: str) -> int:
        records = (job.record for job in jobs if job.record and job.state != "PENDING")
        return sum(record.tokens.get(name, 0) for record in records if record.phase in phases)

    # A held job's tokens are the very ones that its victims drain, so they count once.
    in_transit = max(tokens("DRAINING"), tokens("HOLDING")) + tokens("REACQUIRING")
    lent = tokens("RELEASED", "WAITING")
    if count is None:
        return ResourceStatus(name, None, None, None, lent, in_transit, silence.withheld(name, 0))
    free, withheld = free_tokens(name, count, jobs, silence), silence.withheld(name, count.free)
    return ResourceStatus(name, count.total, count.used, free, lent, in_transit, withheld)


def as_named(job: live.Job, label: str) -> live.Job | None:
    """The job if `label` names it. Of an array's pending tasks, it may name one."""
    if label in (str(job.id), job.label) or job.label.startswith((f"{label}_", f"{label}+")):
        return job
    array, _, task = label.partition("_")
    if not task or not job.label.startswith(f"{array}_["):
        return None
    for first, last, step in re.findall(r"[\[,](\d+)(?:-(\d+))?(?::(\d+))?", job.label):
        if int(task) in range(int(first), int(last or first) + 1, int(step or 1)):
            return replace(job, label=label)
    return None


def status_of(
    job: live.Job,
    resources: list[str] | None = None,
    enabled: bool = True,
    labels: dict[int, str] | None = None,
    outlook: Outlook | None = None,
) -> JobStatus:
    record = job.record
    outlook = outlook or Outlook()
    named = []
    if record and record.phase == "HOLDING":
        named = list(record.from_jobs)
    elif record and record.for_job and record.phase in ("DRAINING", "RELEASED"):
        named = [record.for_job]
    waits_for = list(dict.fromkeys([*named, *(blocker.id for blocker in outlook.blockers)]))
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
        [(labels or {}).get(number, str(number)) for number in waits_for],
        outlook.blockers,
        outlook.blocker_count,
        outlook.latest,
        outlook.caveats,
        job.account,
        swapped=record.swapped if record else 0,
        swap=record.swap if record else None,
    )


def _resource(name: str, survey: Survey) -> ResourceStatus:
    settings = survey.settings.get(name)
    views = (view for view in survey.view.resources if view.resource == name)
    return replace(
        resource_status(name, survey.counts[name], survey.jobs, survey.silence),
        lacks_server=name in survey.without_server,
        poll_interval=settings.effective("PollInterval") if settings and settings.server else None,
        server=survey.servers.get(name),
        owners=[owner for view in views for owner in owner_statuses(view)],
    )


def _statuses(jobs: list[live.Job], survey: Survey, with_outlook: bool) -> list[JobStatus]:
    labels, releasable = _labels(survey), survey.releasable
    if not (jobs and with_outlook and survey.enabled):
        return [status_of(job, releasable, survey.enabled, labels) for job in jobs]
    queue = queue_of(survey)
    outlooks = Outlooks(queue, survey.conf, survey.is_partial)
    details = JobDetails(survey, queue.ownership)
    statuses = []
    for job in jobs:
        status = status_of(job, releasable, True, labels, outlooks.of(job))
        if job.state == "RUNNING" and not in_handover(job) and (why := _no_victim(job, queue)):
            status = replace(status, why=f"{status.why}; {why}")
        statuses.append(replace(status, details=details.of(job)))
    return statuses


def _no_victim(job: live.Job, queue: Queue) -> str | None:
    resources = [name for name in {name for name, _ in queue.pools} if job.asks(name)]
    if not resources or queue.ranks.preempt_mode(job) != "suspend":
        return None
    deterred = [
        other.label
        for other in queue.jobs
        if other.state == "PENDING" and other.record and other.record.cause == "reservation"
        if asks_for(other, resources) and queue.ranks.outranks(other, job)
    ]
    return why_no_victim(job, deterred[:_MOST_DETERRED])


def _labels(survey: Survey) -> dict[int, str]:
    return {job.id: job.label for job in (*survey.ended, *survey.jobs)}


def _may_still_run(job: live.Job) -> bool:
    return bool(job.record and job.record.nodes and not job.record.waits_for_nodes)
