"""A status as text for people."""

from collections.abc import Sequence

from slurm_releasable.site.explain import clock
from slurm_releasable.site.silent_nodes import SilentNode
from slurm_releasable.site.status import JobsStatus, JobStatus, Status
from slurm_releasable.site.status_tables import owner_tables, server_tables
from slurm_releasable.site.table import format_table
from slurm_releasable.slurm.duration import format_duration
from slurm_releasable.slurm.text import printable

_PENDING_SHOWN = 20
_LABELS_SHOWN = 4


def status_text(status: Status) -> str:
    parts = [
        format_table(
            ("RESOURCE", "TOTAL", "HELD", "FREE", "LENT", "IN_TRANSIT", "WITHHELD"),
            [
                (r.name, r.total, r.held, r.free, r.lent, r.in_transit, r.withheld)
                for r in status.resources
            ],
        )
    ]
    parts += [*server_tables(status), *owner_tables(status)]
    if status.silent_nodes:
        parts.append(_silent_nodes_table(status.silent_nodes, status.time))
    pending = [job for job in status.jobs if job.state == "PENDING"]
    shown = [job for job in status.jobs if job.state != "PENDING"] + pending[:_PENDING_SHOWN]
    parts.append(jobs_table(shown, status.time) if shown else "No job waits for tokens.")
    notes = list(status.notes)
    if len(pending) > _PENDING_SHOWN:
        notes.append(f"{len(pending) - _PENDING_SHOWN} more jobs are pending; --json has them all")
    if status.mode not in (None, "Enforce"):
        notes.append(f"Mode={status.mode}, so no new handover starts")
    if status.config_mistake:
        parts.append(_mistake_text(status.config_mistake))
    if notes:
        parts.append("\n".join(f"Note: {printable(note)}." for note in notes))
    return "\n\n".join(parts)


def jobs_table(jobs: Sequence[JobStatus], now: float) -> str:
    header = ("JOB", "USER", "PHASE", "TOKENS", "WAITS_FOR", "TIME", "AT_MOST", "WHY")
    rows = [
        (
            job.label,
            job.user,
            job.phase or job.state,
            tokens_text(job.tokens) or None,
            _first_labels(job.waits_for_labels) or None,
            None if job.since is None else format_duration(now - job.since),
            None if job.latest is None else format_duration(job.latest - now),
            job.why,
        )
        for job in jobs
    ]
    return format_table(header, rows)


def jobs_text(status: JobsStatus) -> str:
    parts = [_job_text(job, status.time) for job in status.jobs]
    if status.config_mistake:
        parts.append(_mistake_text(status.config_mistake))
    return "\n\n".join(parts)


def tokens_text(tokens: dict[str, int]) -> str:
    return ",".join(f"{name}={count}" for name, count in tokens.items())


def _job_text(job: JobStatus, now: float) -> str:
    lead = "It has preempted nobody: " if job.state == "PENDING" else ""
    lines = [f"Job {job.label} ({job.name}) is {job.state}.", _sentence(lead + job.why)]
    lines += [f"  {_sentence(each)}" for each in job.details]
    if job.tokens:
        lines.append(f"Tokens: {tokens_text(job.tokens)}")
    if job.process:
        lines.append(f"Processes: {job.process}")
    if job.since is not None:
        lines.append(f"Since: {clock(job.since)}")
    return "\n".join(map(printable, [*lines, *_blocker_lines(job), *_latest_lines(job, now)]))


def _blocker_lines(job: JobStatus) -> list[str]:
    lines = [f"Waits for: job {', '.join(job.waits_for_labels)}"] if job.waits_for else []
    # A held job waits for its victims to stop, not to end.
    if job.phase == "HOLDING":
        return lines
    for each in job.blockers:
        end = f"ends by {clock(each.latest_end)}" if each.latest_end else "has no latest end"
        lines.append(f"  Job {each.label} of {each.user} is {each.state}, and {end}.")
    if more := job.blocker_count - len(job.blockers):
        lines.append(f"  {more} more end no sooner.")
    return lines


def _latest_lines(job: JobStatus, now: float) -> list[str]:
    if job.latest is not None:
        latest = f"{clock(job.latest)}, in {format_duration(job.latest - now)}"
    elif job.caveats:
        latest = "unknown"
    else:
        return []
    return [f"At the latest: {latest}", *(f"  {_sentence(each)}" for each in job.caveats)]


def _sentence(text: str) -> str:
    return f"{text[0].upper()}{text[1:]}."


def _first_labels(labels: Sequence[str]) -> str:
    return ",".join(labels[:_LABELS_SHOWN]) + (",..." if len(labels) > _LABELS_SHOWN else "")


def _mistake_text(mistake: str) -> str:
    return f"Mistake: {printable(mistake)}\nThe last good releasable.conf, if any, stays in force."


def _silent_nodes_table(nodes: Sequence[SilentNode], now: float) -> str:
    rows = [
        (
            node.name,
            ",".join(node.job_labels or map(str, node.jobs)) or "unknown",
            tokens_text(node.tokens) or None,
            None if node.since is None else format_duration(max(0, now - node.since)),
        )
        for node in nodes
    ]
    return format_table(("SILENT_NODE", "JOBS", "WITHHELD", "TIME"), rows)
