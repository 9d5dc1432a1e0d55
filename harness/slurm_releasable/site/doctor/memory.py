"""Whether LendMemory can work, by the files and on the nodes."""

import contextlib
import math
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from slurm_releasable.errors import SetupError
from slurm_releasable.site import live
from slurm_releasable.site.doctor.finding import ERROR, NOTE, WARNING, Finding, Site, finding
from slurm_releasable.site.program import run_program
from slurm_releasable.slurm.conf import Partition
from slurm_releasable.slurm.hostlist import fold_hosts
from slurm_releasable.slurm.syntax import Setting

WRAPPER = "proctrack/cgroup_releasable"
_CHECK = "lend-memory"
_TIMEOUT = 30
_OVERRIDES_SWAPPINESS = (6, 11)
# Each line is the node, a word and its values. The probe's own step shows where jobs' cgroups go.
_PROBE = """
PATH=/usr/bin:/bin
say() { echo "$SLURMD_NODENAME" "$@"; }
job=$1$(sed -n 's|^0::\\(.*\\)/step_.*|\\1|p' /proc/self/cgroup)
[ "$job" = "$1" ] || [ ! -e "$job/memory.reclaim" ] || say reclaim
while [ "${#job}" -gt "${#1}" ]; do
    job=${job%/*}
    [ ! -e "$job/memory.swap.max" ] || say limit "$(cat "$job/memory.swap.max")"
done
while read -r line; do say swap "$line"; done </proc/swaps
[ ! -e "$RELEASABLE_NODE_CONF" ] || grep -qi '^[^#]*LendMemory' "$RELEASABLE_NODE_CONF" || say stale
say kernel "$(uname -r)" "$(cat /proc/sys/vm/swappiness)"
"""


@dataclass
class NodeMemory:
    """Sizes are in MB. `kernel` is empty until the probe has said all."""

    can_reclaim: bool = False
    has_stale_conf: bool = False
    limit: float = math.inf
    disks: list[tuple[int, int]] = field(default_factory=list)
    """The priority and size of each swap device but zram."""
    zram_priority: float = -math.inf
    kernel: tuple[int, ...] = ()
    swappiness: int = 0

    @property
    def swap(self) -> int:
        """As the wrapper counts it: what the kernel fills before any zram."""
        sizes = (size for priority, size in self.disks if priority > self.zram_priority)
        return int(min(sum(sizes), self.limit))


def lending_line(site: Site) -> Setting | None:
    lending = (each for each in site.releasable.resources if each.lends_memory)
    return next((each.get("LendMemory") for each in lending), None)


def is_counted(site: Site, partition: Partition | None = None) -> bool:
    words = site.slurm.words("SelectTypeParameters") or ["cr_core_memory"]
    own = partition.get("SelectTypeParameters") if partition else None
    return any(word.endswith("memory") for word in [*words, *(own.words if own else [])])


def check(site: Site) -> Iterator[Finding]:
    if not (line := lending_line(site)):
        return
    if not any(is_counted(site, each) for each in (None, *site.slurm.partitions.values())):
        message = "Slurm does not count memory, so no job waits for it and LendMemory does nothing."
        fix = "Set SelectTypeParameters=CR_Core_Memory, or remove LendMemory."
        yield finding(NOTE, _CHECK, line, message, fix)
        return
    if site.proctrack != WRAPPER:
        message = f"No memory is lent, as only {WRAPPER} can move it to swap."
        fix = f"Drain the nodes, and set ProctrackType={WRAPPER}"
        yield finding(ERROR, _CHECK, site.place("ProctrackType"), message, fix)
    plugin = site.cgroup.get("CgroupPlugin") if site.cgroup else None
    if plugin and plugin.value.lower() in ("cgroup/v1", "disabled"):
        message = f"No memory is lent with CgroupPlugin={plugin.value}, as that needs cgroup v2."
        fix = "Boot the nodes with cgroup v2, and set CgroupPlugin=autodetect"
        yield finding(ERROR, _CHECK, plugin, message, fix)
    limit = site.cgroup.get("ConstrainRAMSpace") if site.cgroup else None
    is_on = limit and limit.value.lower() in ("yes", "true", "up", "1")
    if not is_on or "cgroup" not in site.slurm.value("TaskPlugin").lower():
        yield finding(
            WARNING,
            _CHECK,
            site.place("TaskPlugin") if is_on else limit or site.beside("cgroup.conf"),
            "Nothing holds a job to its memory, so one that takes more than it asked for can "
            "leave a victim no room to come back.",
            "Set ConstrainRAMSpace=yes in cgroup.conf, and add task/cgroup to TaskPlugin.",
        )


def check_nodes(site: Site, names: list[str], launcher: list[str]) -> Iterator[Finding]:
    """`launcher` runs a command on each of those nodes."""
    if not (line := lending_line(site)) or site.proctrack != WRAPPER:
        return
    mount = site.cgroup.value("CgroupMountpoint") if site.cgroup else ""
    command = [*launcher, "/bin/sh", "-c", _PROBE, "probe", mount or "/sys/fs/cgroup"]
    try:
        finished = run_program(command, _TIMEOUT, live.slurm_environment())
        seen, complaint = parse_probe(finished.output), finished.complaint
    except SetupError as error:
        seen, complaint = {}, str(error)
    if unseen := [name for name in names if name not in seen]:
        message = f"Cannot check the swap on {fold_hosts(unseen)}: {complaint}"
        yield finding(WARNING, "node-not-checked", None, message, "See slurmd's log there.")
    faults: dict[Finding, list[str]] = defaultdict(list)
    for name in (name for name in names if name in seen):
        memory = site.slurm.nodes[name].memory if name in site.slurm.nodes else 0
        for severity, message, fix in node_faults(seen[name], memory):
            faults[finding(severity, _CHECK, line, message, fix)].append(name)
    for fault, where in faults.items():
        yield replace(fault, message=f"On {fold_hosts(where)}, {fault.message}.")


def parse_probe(output: str) -> dict[str, NodeMemory]:
    nodes: dict[str, NodeMemory] = defaultdict(NodeMemory)
    for words in map(str.split, output.splitlines()):
        # A TaskProlog may print lines of its own, and /proc/swaps has a heading.
        with contextlib.suppress(ValueError):
            match words:
                case [name, "reclaim"]:
                    nodes[name].can_reclaim = True
                case [name, "stale"]:
                    nodes[name].has_stale_conf = True
                case [name, "limit", size]:
                    nodes[name].limit = min(nodes[name].limit, int(size) >> 20)
                case [name, "swap", path, "partition", _, _, priority] if "/zram" in path:
                    nodes[name].zram_priority = max(nodes[name].zram_priority, int(priority))
                case [name, "swap", _, _, size, _, priority]:
                    nodes[name].disks.append((int(priority), math.ceil(int(size) / 1024)))
                case [name, "kernel", release, swappiness]:
                    nodes[name].swappiness = int(swappiness)
                    nodes[name].kernel = tuple(map(int, re.findall(r"\d+", release)[:2]))
    return {name: node for name, node in nodes.items() if node.kernel}


def node_faults(node: NodeMemory, real_memory: int) -> Iterator[tuple[str, str, str]]:
    """Each is a severity, a message and a fix."""
    none = "no memory is lent, as"
    if not node.can_reclaim:
        fix = "Run Linux 5.19 or later there, with cgroup v2 and its memory controller."
        yield ERROR, f"{none} jobs have no cgroup v2 with memory.reclaim", fix
    if node.has_stale_conf:
        yield ERROR, f"{none} releasable.conf lacks LendMemory", "Copy this host's there."
    if not node.swappiness and node.kernel < _OVERRIDES_SWAPPINESS:
        message = f"{none} a kernel before 6.11 swaps nothing out while vm.swappiness is 0"
        yield ERROR, message, "Set vm.swappiness=1 there."
    if node.limit < real_memory and node.limit <= node.swap:
        fix = "Raise memory.swap.max (systemd's MemorySwapMax) above slurmstepd.scope."
    elif node.zram_priority > -math.inf:
        fix = f"Add {real_memory} MB of swap on a disk, with a higher priority than zram's."
    else:
        fix = f"Add {real_memory - node.swap} MB of swap on a fast disk."
    if not node.swap:
        yield ERROR, f"{none} jobs have no swap on disk", fix
    elif node.swap < real_memory:
        message = f"jobs have {node.swap} MB of swap, too little for one that fills the node's"
        yield WARNING, f"{message} {real_memory} MB", fix
