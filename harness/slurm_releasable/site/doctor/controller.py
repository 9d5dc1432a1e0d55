"""Checks that need the running controller or its database."""

from collections.abc import Iterator

from slurm_releasable.site import live
from slurm_releasable.site.doctor.finding import ERROR, NOTE, WARNING, Finding, Site, finding
from slurm_releasable.site.doctor.resources import nearest
from slurm_releasable.slurm.ranks import QOS_COLUMNS, Qos, parse_qos

_COMPARED = ("SelectType", "PreemptType", "PreemptMode", "ProctrackType", "Licenses")


def check(site: Site) -> Iterator[Finding]:
    for key in _COMPARED:
        running = site.running.get(key.lower())
        wanted = site.slurm.get(key)
        if wanted and running is not None and _differs(wanted.words, running):
            yield finding(
                WARNING,
                "not-applied",
                wanted,
                f"The controller still runs with {key}={running or '(none)'}.",
                "Restart slurmctld and every slurmd, once the errors here are fixed.",
            )
    yield from _partitions(site)
    yield from _licenses(site)
    for job in live.jobs():
        if job.damage:
            message = f"Job {job.label}: {job.damage}."
            yield finding(WARNING, "job-record", None, message, "See slurmctld's log.")


def check_database(site: Site) -> Iterator[Finding]:
    if site.has_database and site.by_qos:
        rows = live.accounting("qos", QOS_COLUMNS)
        yield from _qos_ranks(site, parse_qos(rows, site.slurm.value("PreemptMode")))


def _differs(wanted: list[str], running: str) -> bool:
    def meaning(words: list[str]) -> set[str]:
        return set(words) - {"", "off", "preempt/none"}

    return meaning(wanted) != meaning(running.lower().split(","))


def _partitions(site: Site) -> Iterator[Finding]:
    """`scontrol update` changes a partition without touching the file."""
    relevant = {each.name for pair in site.pairs() for each in pair}
    for fields in live.partitions():
        partition = site.slurm.partitions.get(fields.get("PartitionName", ""))
        if partition is None or partition.name not in relevant:
            continue
        in_file = {
            "PriorityTier": str(partition.priority_tier),
            "State": partition.value("State", "UP").upper(),
            "PreemptMode": ",".join(site.preempt_modes(partition)).upper(),
        }
        for key, wanted in in_file.items():
            running = fields.get(key, wanted)
            if _differs([*wanted.lower().split(","), "gang"], f"{running},gang"):
                yield finding(
                    WARNING,
                    "not-applied",
                    partition.get(key) or partition.head,
                    f"The controller runs partition {partition.name} with {key}={running}.",
                    "Run `scontrol reconfigure`, or make the file say the same.",
                )


def _licenses(site: Site) -> Iterator[Finding]:
    counts = live.license_counts()
    known = [name.removeprefix("license/") for name in counts]
    for resource in site.releasable.resources:
        if "@" not in resource.name or not site.has_database:
            continue
        if resource.tres not in counts:
            yield finding(
                ERROR,
                "unknown-license",
                resource.head,
                f"The controller has no remote license {resource.name}.",
                f"{nearest(resource.name, known)}Correct the name, or run `sacctmgr add resource`.",
            )
        elif not (resource.server or resource.value("CountProgram")):
            yield finding(
                NOTE,
                "outside-use",
                resource.head,
                f"Use of {resource.name} outside Slurm is seen only through LastConsumed.",
                "Name its license server, with Server=PORT@HOST.",
            )


def _qos_ranks(site: Site, qos: dict[str, Qos]) -> Iterator[Finding]:
    preemptable = {name for each in qos.values() for name in each.preempts}
    modes = {qos.get(name, Qos()).preempt_mode for name in preemptable}
    if not preemptable and site.needs_ranks and not any(each.within for each in qos.values()):
        message = "No QOS may preempt another."
        fix = "Run: sacctmgr modify qos URGENT set Preempt=LOW"
        yield finding(ERROR, "no-qos-rank", site.place("PreemptType"), message, fix)
    elif preemptable and "suspend" not in modes:
        message = "No QOS that can be preempted has PreemptMode=suspend."
        fix = f"Run: sacctmgr modify qos {min(preemptable)} set PreemptMode=suspend"
        yield finding(ERROR, "no-suspend", site.place("PreemptType"), message, fix)
