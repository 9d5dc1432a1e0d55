"""A status in Prometheus's text format. docs/monitoring.md lists the metrics."""

from collections.abc import Iterable, Iterator, Sequence

from slurm_releasable.site.status import HANDOVER_PHASES, ResourceStatus, Status
from slurm_releasable.slurm.releasable_conf import CONTROLLER_HOOKS, NODE_HOOKS
from slurm_releasable.slurm.status_file import Counters
from slurm_releasable.slurm.text import printable

Sample = tuple[dict[str, str], float | None]

_RESOURCE_GAUGES = {
    "total": ("pool_tokens", "Tokens in the pool."),
    "held": ("held_tokens", "Tokens that Slurm charges to jobs."),
    "free": ("free_tokens", "Tokens that are neither held nor withheld."),
    "lent": ("lent_tokens", "Tokens that suspended jobs gave up and need back."),
    "in_transit": ("in_transit_tokens", "Tokens on their way from one job to another."),
    "withheld": ("withheld_tokens", "Tokens of jobs that may still run on a silent node."),
    "lacks_server": ("server_unset", "1 if nothing is lent, for lack of a Server key."),
}
_SERVER_GAUGES = {
    "total": ("server_pool_tokens", "Tokens at the license server."),
    "free": ("server_free_tokens", "Tokens that the license server shows free."),
    "queued": ("server_queued_tokens", "Tokens asked for in the license server's own queue."),
    "outside": ("outside_tokens", "Tokens in use at the license server by no job."),
    "headroom": ("headroom_tokens", "Tokens that must stay free at the server after a start."),
}
_OWNER_GAUGES = {
    "share": "Tokens that the account owns.",
    "used": "Tokens that the account and its sub-accounts use.",
    "lent": "Tokens of the account's share that others use.",
    "borrowed": "Tokens that the account uses beyond its share.",
}
_ROLLBACK_CAUSES = ("hook", "memory", "node", "server", "timeout")


def prometheus_text(status: Status) -> str:
    families = (_overall, _resources, _jobs, _servers, _owners)
    lines = [line for family in families for line in family(status)]
    return "\n".join([*lines, *(_counters(status.counters) if status.counters else ())])


def _overall(status: Status) -> Iterator[str]:
    mistake, silent = status.config_mistake, status.silent_nodes
    for name, meaning, value in (
        ("status_timestamp_seconds", "When these metrics were taken.", int(status.time)),
        ("enabled", "1 if the controller runs the plugin.", status.enabled),
        ("partial_view", "1 if PrivateData may hide jobs.", status.partial),
        ("status_file_ok", "1 if the plugin's status file was read.", bool(status.counters)),
        ("config_ok", "1 if releasable.conf has no mistake.", not mistake),
        ("config_stale", "1 if the controller runs on other settings.", status.config_stale),
        ("silent_nodes", "Silent nodes that withhold tokens.", len(silent)),
    ):
        yield from _family(name, meaning, [({}, value)])
    named = [({"mistake": mistake}, 1)] if mistake else []
    yield from _family("config_mistake", "1 for its first mistake, as file:line: cause.", named)
    modes = ("Enforce", "Observe", "Quiesce") if status.mode else ()
    by_mode = [({"mode": mode}, mode == status.mode) for mode in modes]
    yield from _family("mode", "1 for the Mode in releasable.conf.", by_mode)
    by_node = [({"node": node.name}, 1) for node in silent]
    yield from _family("silent_node", "1 for each silent node that withholds tokens.", by_node)


def _resources(status: Status) -> Iterator[str]:
    for key, (name, meaning) in _RESOURCE_GAUGES.items():
        yield from _family(name, meaning, [(_of(r), getattr(r, key)) for r in status.resources])


def _jobs(status: Status) -> Iterator[str]:
    counts: list[Sample] = []
    ages: list[Sample] = []
    for resource in status.resources:
        for phase in sorted({"PENDING", *HANDOVER_PHASES}):
            jobs = [j for j in status.jobs if j.phase == phase and resource.name in j.tokens]
            oldest = min((job.since for job in jobs if job.since), default=status.time)
            counts.append((_of(resource, phase=phase), len(jobs)))
            ages.append((_of(resource, phase=phase), _age(status, oldest)))
    yield from _family("jobs", "Jobs in each phase.", counts)
    yield from _family("oldest_job_seconds", "The longest that a job has been in the phase.", ages)


def _servers(status: Status) -> Iterator[str]:
    servers = [(_of(each), each.server) for each in status.resources if each.server]
    for key, (name, meaning) in _SERVER_GAUGES.items():
        yield from _family(name, meaning, [(labels, getattr(s, key)) for labels, s in servers])
    works = [(labels, s.answered is not None and not s.problem) for labels, s in servers]
    yield from _family("server_up", "1 if the last query of the server gave a count.", works)
    yield from _family(
        "server_answer_age_seconds",
        "Time since the server's last count, or since the controller's start if it gave none.",
        [(labels, _age(status, s.answered or status.started or 0)) for labels, s in servers],
    )
    yield from _family(
        "poll_interval_seconds",
        "PollInterval in releasable.conf.",
        [(_of(each), each.poll_interval) for each in status.resources if each.server],
    )
    for name, sign, meaning in (
        ("idle_tokens", -1, "Tokens that running jobs asked for and have not checked out."),
        ("excess_tokens", 1, "Tokens that jobs have checked out beyond their requests."),
    ):
        samples = [
            (labels, sum(max(0, sign * (job.checked_out - job.requested)) for job in s.jobs))
            for labels, s in servers
        ]
        yield from _family(name, meaning, samples)


def _owners(status: Status) -> Iterator[str]:
    owners = [(_of(r, account=o.account), o) for r in status.resources for o in r.owners]
    for key, meaning in _OWNER_GAUGES.items():
        samples = [(labels, getattr(owner, key)) for labels, owner in owners]
        yield from _family(f"owner_{key}_tokens", meaning, samples)


def _counters(counters: Counters) -> Iterator[str]:
    rollbacks = _from_zero("cause", _ROLLBACK_CAUSES, counters.rollbacks)
    failures = _from_zero("hook", (*NODE_HOOKS, *CONTROLLER_HOOKS), counters.hook_failures)
    for name, meaning, samples in (
        ("handovers", "Handovers that launched their job.", [({}, counters.handovers)]),
        ("rollbacks", "Handovers that were given up.", rollbacks),
        ("hook_failures", "Hook runs that failed.", failures),
        ("broken_invariants", "Invariants found broken.", [({}, counters.broken_invariants)]),
    ):
        yield from _family(f"{name}_total", meaning, samples, "counter")
    times = counters.handover_seconds
    yield from _family("handover_seconds", "From a job's hold to its launch.", [], "histogram")
    for bound, count in (*((f"{b:g}", n) for b, n in times.buckets), ("+Inf", times.count)):
        yield _line("handover_seconds_bucket", {"le": bound}, count)
    yield _line("handover_seconds_sum", {}, times.sum)
    yield _line("handover_seconds_count", {}, times.count)


def _from_zero(label: str, usual: Sequence[str], counts: dict[str, int]) -> list[Sample]:
    """Prometheus sees no increase in a series that first appears as 1."""
    return [({label: key}, count) for key, count in (dict.fromkeys(usual, 0) | counts).items()]


def _of(resource: ResourceStatus, **more: str) -> dict[str, str]:
    return {"resource": resource.name, **more}


def _age(status: Status, time: float) -> int:
    return max(0, int(status.time - time))


def _family(
    name: str, meaning: str, samples: Iterable[Sample], kind: str = "gauge"
) -> Iterator[str]:
    yield f"# HELP releasable_{name} {meaning}"
    yield f"# TYPE releasable_{name} {kind}"
    yield from (_line(name, labels, value) for labels, value in samples if value is not None)


def _line(name: str, labels: dict[str, str], value: float) -> str:
    pairs = ",".join(f'{key}="{_escaped(text)}"' for key, text in labels.items())
    return f"releasable_{name}{f'{{{pairs}}}' if pairs else ''} {value:.15g}"


def _escaped(text: str) -> str:
    return printable(text).replace("\\", "\\\\").replace('"', '\\"')
