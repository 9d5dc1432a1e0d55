"""The cluster that a trace is played on: a site's own, or one sized from the trace."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate

from slurm_releasable.errors import InputError
from slurm_releasable.slurm.conf import SlurmConf
from slurm_releasable.slurm.releasable_conf import ReleasableConf
from slurm_releasable.slurm.releasable_values import Owner
from slurm_releasable.trace.model import TraceJob
from slurm_releasable.trace.values import is_token

MAX_NODES = 500
_FEW_NODES, _MANY_NODES, _LARGE_NODE_CPUS = 4, 200, 256
_SCHEDULING = ("SchedulerType", "SchedulerParameters", "PreemptParameters", "PreemptExemptTime")
_KILL_PAUSE = {"KillWait": 30, "MessageTimeout": 10}
_MEMORY = ("DefMemPerCPU", "DefMemPerNode")
_NO_HOOKS = ("eventprogram", "statusprogram", "readerprogram")
_TIMING_KEYS = ("releasedelay", "releasetimeout", "minruntime", "maxsuspends", "maxsuspendtime")
_PLAYED_KEYS = {*_TIMING_KEYS, "lendmemory"}


@dataclass(frozen=True)
class Node:
    cpus: int
    memory_mb: int = 1
    gres: dict[str, int] = field(default_factory=dict)


@dataclass(frozen=True)
class Partition:
    nodes: tuple[str, ...]
    tier: int
    protected: bool = False


@dataclass
class Site:
    """Resources have their TRES names."""

    nodes: dict[str, Node]
    partitions: dict[str, Partition] = field(default_factory=dict)
    pools: dict[str, int] = field(default_factory=dict)
    settings: dict[str, str] = field(default_factory=dict)
    counts_memory: bool = False
    # How long Slurm waits before it requeues further victims for one job.
    kill_pause: int = sum(_KILL_PAUSE.values())
    # The site's releasable.conf, as each resource's timing settings; None if it has none.
    releasable: dict[str, dict[str, str]] | None = None
    headroom: dict[str, int] = field(default_factory=dict)
    owners: dict[str, tuple[Owner, ...]] = field(default_factory=dict)
    # Of the accounts that are not directly under root.
    parents: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def is_gres(self, resource: str) -> bool:
        return any(resource in node.gres for node in self.nodes.values())

    def lineage(self, account: str) -> Iterator[str]:
        """The account, and then those above it, without root."""
        while account not in ("", "root"):
            yield account
            account = self.parents.get(account, "")


def site_from_conf(
    conf: SlurmConf, releasable: ReleasableConf | None, most_nodes: int = MAX_NODES
) -> Site:
    if not 0 < len(conf.nodes) <= most_nodes:
        cause = f"this command needs 1 to {most_nodes:,} nodes, and the file has {len(conf.nodes)}"
        raise InputError(cause, conf.file)
    site = Site({})
    site.pools = {f"license/{name}": count for name, count in conf.licenses.items()}
    for name, node in conf.nodes.items():
        gres = {f"gres/{kind}": count for kind, count in node.gres.items()}
        gres = {resource: count for resource, count in gres.items() if is_token(resource)}
        site.nodes[name] = Node(node.cpus, node.memory, gres)
        for resource, count in gres.items():
            site.pools[resource] = site.pools.get(resource, 0) + count
    by_tier = conf.value("PreemptType", "partition_prio").lower().endswith("partition_prio")
    for name, partition in conf.partitions.items():
        if nodes := tuple(node for node in partition.nodes if node in site.nodes):
            protected = by_tier and partition.preempt_mode == "OFF"
            site.partitions[name] = Partition(nodes, partition.priority_tier, protected)
    site.counts_memory = any("memory" in word for word in conf.words("SelectTypeParameters"))
    times = ((conf.value(key), default) for key, default in _KILL_PAUSE.items())
    site.kill_pause = sum(int(text[:5]) if text.isdecimal() else usual for text, usual in times)
    keys = _SCHEDULING + (_MEMORY if site.counts_memory else ())
    site.settings = {key: conf.value(key) for key in keys if conf.value(key)}
    site.notes.append(
        "of the site's configuration, the nodes, partitions, licenses and scheduler settings "
        "are used, but not limits, fair share, reservations, features or devices"
    )
    if releasable is not None:
        _read_releasable(site, releasable)
    return site


def _read_releasable(site: Site, conf: ReleasableConf) -> None:
    site.releasable = {
        resource.tres: {
            key: setting.value for key, setting in resource.settings.items() if key in _PLAYED_KEYS
        }
        for resource in conf.resources
    }
    for resource in conf.resources:
        if resource.owners:
            site.owners[resource.tres] = resource.owners
        if headroom := int(resource.value("Headroom") or 0):
            site.headroom[resource.tres] = headroom
    if any(resource.server for resource in conf.resources):
        site.notes.append("no license server is asked, and nobody outside Slurm uses tokens")
    if any(resource.value("LendMemory") == "yes" for resource in conf.resources):
        site.notes.append("a plan lends memory as if every node had swap enough; a replay, none")
    if any(setting.key.lower() not in _NO_HOOKS for setting in conf.programs):
        site.notes.append("hooks are not run; ReleaseDelay can stand for the time that they take")


def peak(jobs: Sequence[TraceJob], size: Callable[[TraceJob], int]) -> int:
    """The most that the jobs held at one time, as the trace has them."""
    changes: dict[float, int] = defaultdict(int)
    largest = 0
    for job in jobs:
        if count := size(job):
            start = (job.ready or 0) if job.start is None else job.start
            changes[start] += count
            changes[start + (job.run_seconds or 0)] -= count
            largest = max(largest, count)
    return max(largest, max(accumulate(map(changes.__getitem__, sorted(changes))), default=0))


def site_from_trace(jobs: Sequence[TraceJob], machine_cpus: int | None, roomy: bool) -> Site:
    """Few large nodes, because each costs a slurmd, and a job may span any of them.

    With `roomy`, no job is short of cores, even beside the suspended ones.
    """
    cpus = machine_cpus or peak(jobs, lambda job: job.cpus or 0)
    source = "as the trace's header says" if machine_cpus else "the most in use in the trace"
    if roomy:
        cpus, source = 2 * cpus, f"twice {source}"
    size = min(math.ceil(cpus / _FEW_NODES), max(_LARGE_NODE_CPUS, math.ceil(cpus / _MANY_NODES)))
    sizes = [min(size, cpus - first) for first in range(0, cpus, size)]
    site = Site({f"n{number}": Node(each) for number, each in enumerate(sizes, 1)})
    site.notes.append(f"the cluster has {cpus} CPUs, {source}, on {len(sizes)} nodes")
    return site
