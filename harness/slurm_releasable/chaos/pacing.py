"""Slow a plan down for a cluster that takes seconds to launch a job, as an emulated one does."""

import dataclasses

from slurm_releasable.chaos.plan import Entry, Plan


def with_pauses(plan: Plan, seconds: float) -> Plan:
    """The same steps, with a sleep after each submission."""
    entries = []
    for entry in plan.entries:
        entries.append(entry)
        if seconds and entry.counts_as and entry.counts_as[0] == "jobs":
            entries.append(Entry({"sleep": seconds}, entry.time))
    return dataclasses.replace(plan, entries=entries)
