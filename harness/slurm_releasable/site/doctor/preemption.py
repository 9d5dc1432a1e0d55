"""Whether slurm.conf lets any job suspend another."""

from collections.abc import Iterator

from slurm_releasable.site.doctor.finding import ERROR, WARNING, Finding, Site, finding
from slurm_releasable.site.doctor.memory import is_counted
from slurm_releasable.slurm.conf import Partition
from slurm_releasable.slurm.releasable_conf import SELECT_TYPE


def check(site: Site) -> Iterator[Finding]:
    yield from _plugins(site)
    yield from _modes(site)
    if not site.by_qos:
        yield from _tiers(site)
    yield from _memory(site)
    yield from _grace_time(site)


def _grace_time(site: Site) -> Iterator[Finding]:
    seconds, effective = site.grace_time()
    for key in ("SchedulerParameters", "PreemptParameters"):
        if not effective and "suspend_grace_time" in site.slurm.value(key).lower():
            yield finding(
                WARNING,
                "grace-time-ignored",
                site.place(key),
                f"Slurm ignores this suspend_grace_time, and gives a solver {seconds} s to let go.",
                "Make suspend_grace_time=SECONDS the last item of PreemptParameters.",
            )


def _plugins(site: Site) -> Iterator[Finding]:
    select_type = site.slurm.value("SelectType", "select/cons_tres")
    if select_type != SELECT_TYPE:
        yield finding(
            ERROR,
            "select-type",
            site.place("SelectType"),
            f"The select plugin is {select_type}, which never releases tokens.",
            f"Set SelectType={SELECT_TYPE}",
        )
    if site.slurm.value("PreemptType").lower() in ("", "preempt/none"):
        yield finding(
            ERROR,
            "preempt-type",
            site.place("PreemptType"),
            "Preemption is off, so no job outranks another.",
            "Set PreemptType=preempt/partition_prio (or preempt/qos)",
        )


def _modes(site: Site) -> Iterator[Finding]:
    modes = site.slurm.words("PreemptMode")
    if "gang" not in modes:
        kept = [mode.upper() for mode in modes if mode != "off"] or ["SUSPEND"]
        yield finding(
            ERROR,
            "no-gang",
            site.place("PreemptMode"),
            "PreemptMode has no GANG, and only gang scheduling suspends and resumes jobs.",
            f"Set PreemptMode={','.join(kept)},GANG",
        )
    partitions = list(site.slurm.partitions.values())
    if site.by_qos:
        if not site.has_database:
            yield finding(
                ERROR,
                "qos-without-database",
                site.place("PreemptType"),
                "preempt/qos takes its ranks from slurmdbd, which is not configured.",
                "Set AccountingStorageType=accounting_storage/slurmdbd",
            )
    elif partitions and not any("suspend" in site.preempt_modes(each) for each in partitions):
        lowest = min(partitions, key=lambda partition: partition.priority_tier)
        yield finding(
            ERROR,
            "no-suspend",
            lowest.get("PreemptMode") or lowest.head,
            "No partition has PreemptMode=SUSPEND, so no job is ever suspended for its tokens.",
            f"Set PreemptMode=SUSPEND on the partition of the long jobs, such as {lowest.name}.",
        )


def _tiers(site: Site) -> Iterator[Finding]:
    partitions = list(site.slurm.partitions.values())
    if not partitions:
        yield finding(
            ERROR,
            "no-partitions",
            site.slurm.file,
            "No partition is defined.",
            "Add one with PreemptMode=SUSPEND, and one with a higher PriorityTier.",
        )
        return
    suspendable = [each for each in partitions if "suspend" in site.preempt_modes(each)]
    lowest = min(suspendable or partitions, key=lambda partition: partition.priority_tier)
    higher = [each for each in partitions if each.priority_tier > lowest.priority_tier]
    if not higher and site.needs_ranks:
        others = [each for each in partitions if each is not lowest]
        tier = f"PriorityTier={lowest.priority_tier + 1}"
        if others and others[-1].get("Priority"):
            tier += " in place of Priority, which overrides it"
        yield finding(
            ERROR,
            "no-higher-tier",
            (others[-1] if others else lowest).head,
            f"No partition has a higher PriorityTier than {lowest.name}, so nothing outranks it.",
            f"Give the partition of the urgent jobs {tier}.",
        )
    elif higher and all(each.value("State", "UP").upper() != "UP" for each in higher):
        yield finding(
            ERROR,
            "partition-not-up",
            higher[0].get("State"),
            f"No partition that outranks {lowest.name} is up.",
            f"Set State=UP on {higher[0].name}.",
        )


def _memory(site: Site) -> Iterator[Finding]:
    """A suspended job keeps its memory, so two default jobs must fit on a node that both use."""
    resources = site.releasable.resources
    keeping = [each.name for each in resources if not each.lends_memory]
    if resources and not keeping:
        yield from _whole_nodes(site)
        return
    reported = set()
    for low, high in site.pairs():
        if low.name in reported or not is_counted(site, low):
            continue
        shared = [site.slurm.nodes[n] for n in {*low.nodes} & {*high.nodes} & {*site.slurm.nodes}]
        full = [
            node
            for node in shared
            if sum(_default_memory(site, each, node.cpus, node.memory) for each in (low, high))
            > node.memory
        ]
        if not full:
            continue
        reported.add(low.name)
        node = min(full, key=lambda node: (node.memory / max(1, node.cpus), node.name))
        setting = low.get("DefMemPerCPU") or low.get("DefMemPerNode")
        setting = setting or site.slurm.get("DefMemPerCPU") or site.slurm.get("DefMemPerNode")
        taken = _default_memory(site, low, node.cpus, node.memory)
        per_cpu = node.memory // (2 * max(1, node.cpus))
        fix = f"Set DefMemPerCPU={per_cpu} or less" if per_cpu else "Set each node's RealMemory"
        lend = f"add LendMemory=yes for {', '.join(keeping)} in releasable.conf, " * bool(keeping)
        stops_all = setting is None and len(full) == len(high.nodes)
        yield finding(
            ERROR if stops_all and len(keeping) == len(resources) else WARNING,
            "memory",
            setting or site.place("SelectTypeParameters"),
            f"A suspended job keeps its memory. Without --mem, a job that fills {node.name} in "
            f"partition {low.name} takes {taken} of its {node.memory} MB, which leaves too little "
            f"for one like it in {high.name}.",
            f"{fix}, {lend}or stop counting memory with SelectTypeParameters=CR_Core",
        )


def _whole_nodes(site: Site) -> Iterator[Finding]:
    """What never leaves a victim may stay in MemSpecLimit; see memory_usual_residue() in core/."""
    for low, high in site.pairs():
        shared = sorted({*low.nodes} & {*high.nodes} & {*site.slurm.nodes})
        for node in (site.slurm.nodes[name] for name in shared if is_counted(site, low)):
            residue, spare = 16 + node.memory // 100, node.integer("MemSpecLimit", 0)
            wanted = _default_memory(site, high, node.cpus, node.memory - spare)
            if wanted > node.memory - max(residue, spare):
                yield finding(
                    WARNING,
                    "memory",
                    node.get("MemSpecLimit") or node.head,
                    f"A victim keeps up to {residue} MB of {node.name}, even with LendMemory. That "
                    f"leaves too little for a job in {high.name} that fills it without --mem.",
                    f"Set MemSpecLimit={residue} or more there, or lower DefMemPerCPU.",
                )
                return


def _default_memory(site: Site, partition: Partition, cpus: int, memory: int) -> int:
    """With no default, or one of 0, a job gets all of a node's memory."""
    for scope in (partition.settings, site.slurm.settings):
        for key, factor in (("defmempercpu", cpus), ("defmempernode", 1)):
            if key in scope and scope[key].value.isdecimal() and scope[key].integer():
                return min(memory, scope[key].integer() * factor)
    return memory
