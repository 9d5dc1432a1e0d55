"""A status as text for people, and as Prometheus metrics."""

from collections.abc import Iterable, Sequence

from slurm_releasable.site.explain import clock
from slurm_releasable.site.silent_nodes import SilentNode
from slurm_releasable.site.status import HANDOVER_PHASES, JobStatus, Status
from slurm_releasable.site.table import format_table
from slurm_releasable.slurm.duration import format_duration
from slurm_releasable.slurm.text import printable

_PENDING_SHOWN = 20
_TOKEN_METRICS = {
    "total": ("pool_tokens", "Tokens in the pool."),
    "held": ("held_tokens", "Tokens that Slurm charges to jobs."),
    "free": ("free_tokens", "Tokens that Slurm counts as free."),
    "lent": ("lent_tokens", "Tokens that suspended jobs gave up and need back."),
    "in_transit": ("in_transit_tokens", "Tokens on their way from one job to another."),
    "withheld": ("withheld_tokens", "Tokens of jobs that may still run on a silent node."),
}

Sample = tuple[dict[str, str], float]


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
    if notes:
        parts.append("\n".join(f"Note: {printable(note)}." for note in notes))
    return "\n\n".join(parts)


def jobs_table(jobs: Sequence[JobStatus], now: float) -> str:
    rows = [
        (
            job.label,
            job.user,
            job.phase or job.state,
            tokens_text(job.tokens) or None,
            ",".join(map(str, job.waits_for)) or None,
            None if job.since is None else format_duration(now - job.since),
            job.why,
        )
        for job in jobs
    ]
    return format_table(("JOB", "USER", "PHASE", "TOKENS", "WAITS_FOR", "TIME", "WHY"), rows)


def job_text(job: JobStatus) -> str:
    lead = "It has preempted nobody: " if job.state == "PENDING" else ""
    why = f"{lead}{job.why}."
    lines = [f"Job {job.label} ({job.name}) is {job.state}.", why[0].upper() + why[1:]]
    if job.tokens:
        lines.append(f"Tokens: {tokens_text(job.tokens)}")
    if job.process:
        lines.append(f"Processes: {job.process}")
    if job.waits_for:
        lines.append(f"Waits for: job {', '.join(map(str, job.waits_for))}")
    if job.since is not None:
        lines.append(f"Since: {clock(job.since)}")
    return "\n".join(map(printable, lines))


def tokens_text(tokens: dict[str, int]) -> str:
    return ",".join(f"{name}={count}" for name, count in tokens.items())


def prometheus_text(status: Status) -> str:
    lines = _gauge("enabled", "1 if the controller runs the plugin.", [({}, status.enabled)])
    lines += _gauge("partial_view", "1 if PrivateData may hide jobs.", [({}, status.partial)])
    modes = ("Enforce", "Observe", "Quiesce") if status.mode else ()
    mode_samples = [({"mode": mode}, mode == status.mode) for mode in modes]
    lines += _gauge("mode", "1 for the Mode in releasable.conf.", mode_samples)
    for attribute, (name, meaning) in _TOKEN_METRICS.items():
        values = [({"resource": each.name}, getattr(each, attribute)) for each in status.resources]
        lines += _gauge(name, meaning, [sample for sample in values if sample[1] is not None])
    silent = status.silent_nodes
    lines += _gauge("silent_nodes", "Silent nodes that withhold tokens.", [({}, len(silent))])
    by_node = [({"node": node.name}, 1) for node in silent]
    lines += _gauge("silent_node", "1 for each silent node that withholds tokens.", by_node)
    counts: list[Sample] = []
    ages: list[Sample] = []
    for resource in status.resources:
        for phase in sorted({"PENDING", *HANDOVER_PHASES}):
            jobs = [j for j in status.jobs if j.phase == phase and resource.name in j.tokens]
            labels = {"resource": resource.name, "phase": phase}
            oldest = min((job.since for job in jobs if job.since), default=status.time)
            counts.append((labels, len(jobs)))
            ages.append((labels, max(0, status.time - oldest)))
    lines += _gauge("jobs", "Jobs in each phase.", counts)
    lines += _gauge("oldest_job_seconds", "The longest that a job has been in the phase.", ages)
    return "\n".join(lines)


def _gauge(name: str, meaning: str, samples: Iterable[Sample]) -> list[str]:
    lines = [f"# HELP releasable_{name} {meaning}", f"# TYPE releasable_{name} gauge"]
    for labels, value in samples:
        pairs = ",".join(f'{key}="{_escaped(text)}"' for key, text in labels.items())
        lines.append(f"releasable_{name}{f'{{{pairs}}}' if pairs else ''} {int(value)}")
    return lines


def _escaped(text: str) -> str:
    return text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")


def _silent_nodes_table(nodes: Sequence[SilentNode], now: float) -> str:
    rows = [
        (
            node.name,
            ",".join(map(str, node.jobs)) or "unknown",
            tokens_text(node.tokens) or None,
            None if node.since is None else format_duration(max(0, now - node.since)),
        )
        for node in nodes
    ]
    return format_table(("SILENT_NODE", "JOBS", "WITHHELD", "TIME"), rows)
