"""The state of a cluster in a few lines, for the report of a failure."""

from slurm_releasable.scenario.history import History
from slurm_releasable.scenario.server_record import Line
from slurm_releasable.slurm.text import printable

_MOST_JOBS = 25
_MOST_EVENTS = 12
_EVENT_KEYS = (
    *("job", "count", "cause", "other", "hook", "status", "state", "action", "message"),
    *("mb", "swap"),
)


def table(rows: list[list[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def _queue(history: History) -> list[str]:
    jobs = sorted(history.slurm.jobs.values(), key=lambda job: (job.ended, -job.id))[:_MOST_JOBS]
    rows = [["JOB", "NAME", "STATE", "NODES", "RUN/STOPPED", "REASON", "RECORD"]]
    for job in sorted(jobs, key=lambda job: job.id):
        processes = "{}/{}".format(*history.processes(job.id))
        shown = [job.fields.get(key, "") for key in ("Reason", "SystemComment")]
        row = [str(job.id), job.name[:24], job.state, ",".join(job.nodes), processes, *shown]
        rows.append([printable(cell) for cell in row])
    return table(rows) if jobs else ["empty"]


def _holder(checkout: Line) -> str:
    return f"desktop {checkout['desktop']}" if "desktop" in checkout else f"job {checkout['job']}"


def _counts(history: History) -> list[str]:
    counts = history.slurm.counts.items()
    lines = [f"{pool}: {n.used} of {n.total} used" for pool, n in counts if pool.resource != "mem"]
    lines += [
        printable(f"license server: {_holder(each)} has {each['count']} {each['feature']}")
        for each in history.server.checkouts.values()
    ]
    lines.append(f"license server: {len(history.server.refusals)} refusals")
    unhealthy = (node for node in history.slurm.nodes if not history.slurm.is_healthy(node))
    return lines + [f"{node} is {history.slurm.nodes[node]}" for node in unhealthy][:_MOST_JOBS]


def _events(history: History) -> list[str]:
    lines = []
    for event in history.events[-_MOST_EVENTS:]:
        fields = (f"{k}={event.fields[k]}" for k in _EVENT_KEYS if event.fields.get(k) is not None)
        when = f"{event.time - history.now:+.1f} s"
        lines.append(printable(f"{when:>9}  {event.event} {' '.join(fields)}"))
    return lines or ["none"]


def describe(history: History) -> str:
    sections = {"queue": _queue, "counts": _counts, "last events": _events}
    return "\n".join(
        "\n    ".join([f"{title}:", *lines(history)]) for title, lines in sections.items()
    )
