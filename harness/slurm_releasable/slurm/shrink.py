"""Make a small copy of a site's slurm.conf that runs in containers."""

from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path

from slurm_releasable.errors import InputError
from slurm_releasable.slurm.conf import Node, Partition, SlurmConf, read_conf
from slurm_releasable.slurm.gres_conf import DEVICE_GRES, GresLine, read_gres_conf
from slurm_releasable.slurm.hostlist import fold_hosts
from slurm_releasable.slurm.releasable_conf import (
    PROGRAM_KEYS,
    SELECT_TYPE,
    SERVER_KEYS,
    read_releasable_conf,
)
from slurm_releasable.slurm.syntax import Setting
from slurm_releasable.slurm.text import PathLike

# What shapes scheduling, and names no host, file, account or plugin of the site's.
_KEPT = frozenset(
    """
    completewait defmempercpu defmempernode enforcepartlimits jobrequeue killwait licenses
    maxarraysize maxjobcount maxmempercpu maxmempernode overtimelimit preemptexempttime
    preemptmode preemptparameters preempttype prioritydecayhalflife priorityfavorsmall
    priorityflags prioritymaxage prioritytype priorityweightage priorityweightjobsize
    priorityweightpartition privatedata schedulerparameters schedulertimeslice schedulertype
    selecttypeparameters
    """.split()  # noqa: SIM905
)
_KEPT_IN_PARTITION = frozenset(
    """
    alternate default defaulttime defmempercpu defmempernode exclusiveuser gracetime hidden lln
    maxcpuspernode maxmempercpu maxmempernode maxnodes maxtime minnodes oversubscribe
    overtimelimit preemptmode priority priorityjobfactor prioritytier selecttypeparameters state
    """.split()  # noqa: SIM905
)
_KEPT_IN_NODE = frozenset(
    """
    boards corespersocket cpus feature realmemory sockets socketsperboard threadspercore weight
    """.split()  # noqa: SIM905
)


@dataclass
class ShrunkConf:
    """`files` has slurm.conf, releasable.conf and perhaps gres.conf, as a scenario gives them."""

    files: dict[str, str] = field(default_factory=dict)
    changes: list[str] = field(default_factory=list)
    node_names: dict[str, str] = field(default_factory=dict)


def shrink_conf(path: PathLike, max_nodes: int = 4) -> ShrunkConf:
    """Keep the partitions, preemption settings and licenses, on at most `max_nodes` nodes.

    The nodes are renamed n1, n2 and so on. gres.conf and releasable.conf are taken from beside
    `path`, where they exist.
    """
    conf = read_conf(path)
    if not conf.nodes and not conf.partitions:
        raise InputError("defines no node and no partition, so it is not a slurm.conf", path)
    result = ShrunkConf()
    nodes = _choose(conf, _with_undefined_nodes(conf, result), max_nodes)
    result.node_names = {node.name: f"n{index}" for index, node in enumerate(nodes, 1)}
    renamed = ", ".join(f"{old} as {new}" for old, new in result.node_names.items())
    total = max(len(conf.nodes), len(nodes))
    result.changes.append(f"kept {len(nodes)} of {total} nodes: {renamed}")
    gres_path = Path(path).with_name("gres.conf")
    gres_lines = read_gres_conf(gres_path) if gres_path.exists() else []
    lines = _cluster_lines(conf, result)
    lines += _node_lines(nodes, gres_lines, result)
    lines += _partition_lines(conf, result)
    result.files["slurm.conf"] = "\n".join(lines) + "\n"
    result.files["releasable.conf"] = _releasable_conf(conf, Path(path), result)
    return result


def _with_undefined_nodes(conf: SlurmConf, result: ShrunkConf) -> list[Node]:
    named = dict.fromkeys(name for each in conf.partitions.values() for name in each.nodes)
    undefined = [name for name in named if name not in conf.nodes]
    if not undefined and not conf.nodes:
        undefined = ["dynamic"]
    if undefined:
        result.changes.append(f"gave 4 CPUs to {fold_hosts(undefined)}, which no line defines")
    size = {"cpus": Setting("CPUs", "4", conf.file, 0)}
    return [*conf.nodes.values(), *(Node(name, size["cpus"], size) for name in undefined)]


def _choose(conf: SlurmConf, nodes: list[Node], count: int) -> list[Node]:
    """Cover as many partitions and kinds of GRES as possible, then their overlaps."""
    if count >= len(nodes):
        return nodes
    traits: dict[str, set[str]] = {node.name: {f"gres/{g}" for g in node.gres} for node in nodes}
    for partition in conf.partitions.values():
        for name in partition.nodes:
            traits[name].add(partition.name)
    groups: dict[frozenset[str], list[Node]] = {}
    for node in nodes:
        groups.setdefault(frozenset(traits[node.name]), []).append(node)
    taken: Counter[frozenset[str]] = Counter()
    covered: set[str] = set()
    for _ in range(count):
        best = max(
            (key for key in groups if taken[key] < len(groups[key])),
            key=lambda key: (
                len(key - covered),
                not taken[key],
                len(groups[key]) / (taken[key] + 1),
            ),
        )
        taken[best] += 1
        covered |= best
    chosen = {node.name for key, group in groups.items() for node in group[: taken[key]]}
    return [node for node in nodes if node.name in chosen]


def _cluster_lines(conf: SlurmConf, result: ShrunkConf) -> list[str]:
    lines = [str(setting) for key, setting in conf.settings.items() if key in _KEPT]
    # Slurm's defaults are spelled out, or the test cluster's own would stand in for them.
    defaults = {"SelectTypeParameters": "CR_Core_Memory"}
    if conf.get("PreemptType") or conf.get("PreemptMode"):
        defaults |= {"PreemptType": "preempt/none", "PreemptMode": "OFF"}
    elif any(each.preempt_mode not in (None, "OFF") for each in conf.partitions.values()):
        lines += ["PreemptType=preempt/partition_prio", "PreemptMode=SUSPEND,GANG"]
        result.changes.append(f"only partitions set preemption, so added {' '.join(lines[-2:])}")
    else:
        lines += ["PreemptType=preempt/none", "PreemptMode=OFF"]
        result.changes.append("preemption stays off; `releasable doctor --conf` says what to add")
    lines += [f"{key}={value}" for key, value in defaults.items() if not conf.get(key)]
    if conf.value("PreemptType") == "preempt/qos":
        lines.append("AccountingStorageType=accounting_storage/slurmdbd")
        result.changes.append("QOS live in the site's database; add them with sacctmgr")
    if conf.value("SelectType") != SELECT_TYPE:
        was = conf.value("SelectType", "the default")
        result.changes.append(f"SelectType is {SELECT_TYPE}, not {was}")
    rewritten = _KEPT | {"selecttype", "grestypes"}
    dropped = [setting.key for key, setting in conf.settings.items() if key not in rewritten]
    if dropped:
        result.changes.append(f"left to the test cluster's own settings: {', '.join(dropped)}")
    return lines


def _node_lines(nodes: list[Node], gres_lines: list[GresLine], result: ShrunkConf) -> list[str]:
    lines, gres_conf = [], []
    types: dict[str, None] = {}
    devices: dict[str, None] = {}
    dropped: dict[str, None] = {}
    for node in nodes:
        name = result.node_names[node.name]
        words = [str(each) for key, each in node.settings.items() if key in _KEPT_IN_NODE]
        kept = _KEPT_IN_NODE | {"gres"}
        dropped |= {each.key: None for key, each in node.settings.items() if key not in kept}
        counted = {}
        for gres, count in node.gres.items():
            own_lines = [line for line in gres_lines if line.describes(gres)]
            kind, _, subtype = gres.partition(":")
            if kind in DEVICE_GRES or any(line.has_files for line in own_lines):
                devices[kind] = None
                continue
            counted[gres], types[kind] = count, None
            explicit = any("explicit" in line.flags for line in own_lines)
            gres_conf.append(
                f"NodeName={name} Name={kind}{f' Type={subtype}' if subtype else ''} "
                f"Count={count} Flags=CountOnly{',Explicit' if explicit else ''}"
            )
        if counted:
            words.append("Gres=" + ",".join(f"{gres}:{n}" for gres, n in counted.items()))
        lines.append(" ".join([f"NodeName={name}", *words]))
    if types:
        lines.append(f"GresTypes={','.join(types)}")
        result.files["gres.conf"] = "\n".join(gres_conf) + "\n"
    if devices:
        result.changes.append(f"left out GRES that need devices: {', '.join(devices)}")
    if dropped:
        result.changes.append(f"left out of the nodes: {', '.join(dropped)}")
    return lines


def _partition_lines(conf: SlurmConf, result: ShrunkConf) -> list[str]:
    if not conf.partitions:
        result.changes.append("the file has no partition, so added one named main")
        return ["PartitionName=main Nodes=ALL Default=YES"]
    return [_partition_line(partition, result) for partition in conf.partitions.values()]


def _partition_line(partition: Partition, result: ShrunkConf) -> str:
    nodes = [result.node_names[name] for name in partition.nodes if name in result.node_names]
    if not nodes:
        nodes = [*result.node_names.values()][-1:]
        result.changes.append(f"partition {partition.name} kept no node, so it borrows {nodes[0]}")
    kept = {key: each for key, each in partition.settings.items() if key in _KEPT_IN_PARTITION}
    if partition.integer("MinNodes", 0) > len(nodes):
        kept["minnodes"] = replace(kept["minnodes"], value=str(len(nodes)))
        result.changes.append(f"partition {partition.name} has MinNodes={len(nodes)}")
    dropped = [each.key for key, each in partition.settings.items() if key not in {*kept, "nodes"}]
    if dropped:
        result.changes.append(f"left out of partition {partition.name}: {', '.join(dropped)}")
    words = [str(partition.head), f"Nodes={fold_hosts(nodes)}", *map(str, kept.values())]
    return " ".join(words)


def _releasable_conf(conf: SlurmConf, path: Path, result: ShrunkConf) -> str:
    own = path.with_name("releasable.conf")
    if not own.exists():
        marked = ", ".join(conf.licenses) or "nothing, as the file has no Licenses"
        result.changes.append(f"no releasable.conf is beside the file; marked releasable: {marked}")
        return "".join(f"LicenseName={name} Server=None\n" for name in conf.licenses)
    releasable = read_releasable_conf(own)
    lines = [f"Mode={releasable.mode}"]
    left_out = {key.lower() for key in (*PROGRAM_KEYS, *SERVER_KEYS, "Owners")}
    for resource in releasable.resources:
        if "@" in resource.name:
            result.changes.append(f"left out {resource.name}, which is in the site's database")
            continue
        words = [str(each) for key, each in resource.settings.items() if key not in left_out]
        head = replace(resource.head, value=resource.name)
        lines.append(" ".join([str(head), "Server=None", *words]))
        if resource.value("Server").lower() != "none":
            result.changes.append(f"{resource.name} has Server=None, so no license server is asked")
        if resource.owners:
            result.changes.append(f"left out the Owners of {resource.name}, the site's accounts")
    if keys := dict.fromkeys(setting.key for setting in releasable.programs):
        result.changes.append(f"left out of releasable.conf, as site programs: {', '.join(keys)}")
    return "\n".join(lines) + "\n"
