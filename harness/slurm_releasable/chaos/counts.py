"""Count what a run did: steps from its plan, handovers from the plugin's event log."""

import collections
from collections.abc import Iterable

from slurm_releasable.chaos.plan import Entry
from slurm_releasable.slurm.events import parse_events

GROUPS = ("jobs", "commands", "troubles", "faults")


def count_steps(played: Iterable[Entry]) -> dict[str, dict[str, int]]:
    counts = collections.Counter(entry.counts_as for entry in played if entry.counts_as)
    return {
        group: {kind: n for (own, kind), n in sorted(counts.items()) if own == group}
        for group in GROUPS
    }


def count_events(event_log: str) -> dict[str, int]:
    """A handover is a job that was held for at least one victim, and then launched."""
    counts = dict.fromkeys(("handovers", "rollbacks", "releases", "resumes", "swaps"), 0)
    held: set[int | None] = set()
    first_resource: dict[int | None, str | None] = {}
    for event in parse_events(event_log, "the event log", lambda *_: None):
        if event.event == "start":
            first_resource[event.job] = event.resource
        if event.event == "hold" and event.fields.get("victims"):
            held.add(event.job)
        elif event.event in ("launch", "rollback", "end") and event.job in held:
            held.remove(event.job)
            counts["handovers"] += event.event == "launch"
            counts["rollbacks"] += event.event == "rollback"
        elif event.event == "memory":
            is_first = first_resource.setdefault(event.job, event.resource) == event.resource
            counts["swaps"] += is_first and "mb" in event.fields
        elif event.event in ("release", "resume"):
            # A job has a line for each of its resources.
            is_first = first_resource.setdefault(event.job, event.resource) == event.resource
            counts[f"{event.event}s"] += is_first
    return counts
