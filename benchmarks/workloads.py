"""The queues of the scheduler benchmarks, and the configuration that keeps each one waiting.

Each holder has a node to itself, with one core, 60% of its memory, and one token each of `abaqus`
and `other`. No token is free.
"""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from slurm_releasable.errors import InputError

Kind = Literal["-L", "GRES"]
KINDS: tuple[Kind, ...] = ("-L", "GRES")
MUTE_PORT = 17001
_HOLDER_MEGABYTES, _JOB_MEGABYTES, _NODE_MEGABYTES = 6000, 5000, 10_000
_ROOMY_NODE_MEGABYTES = 12_000


@dataclass(frozen=True)
class Queue:
    kind: Kind
    nodes: int
    holders: int
    pending: int
    mixed: bool = False
    """Jobs for `abaqus`, for `other`, and for more memory than is free, in turn."""

    def _line(self, partition: str, megabytes: int, tokens: list[str], node: str = "-") -> str:
        licenses = ",".join(tokens) if self.kind == "-L" else ""
        gres = ",".join(f"gres/{name}:1" for name in tokens) if self.kind == "GRES" else ""
        return f"{partition} {megabytes} {licenses or '-'} {gres or '-'} {node}\n"

    def holder_lines(self) -> Iterator[str]:
        """Input for guest/submit.c."""
        for number in range(1, self.holders + 1):
            yield self._line("low", _HOLDER_MEGABYTES, ["abaqus", "other"], f"n{number}")

    def pending_lines(self) -> Iterator[str]:
        shapes = [self._line("queue", _JOB_MEGABYTES, ["abaqus"])]
        if self.mixed:
            shapes.append(self._line("queue", _JOB_MEGABYTES, ["other"]))
            shapes.append(self._line("queue", _NODE_MEGABYTES, []))
        return itertools.islice(itertools.cycle(shapes), self.pending)


@dataclass(frozen=True)
class Workload:
    name: str
    target: float
    cause: str | None
    """What the plugin must write in the first pending job's record, to show why it waits."""
    releasable: str = "abaqus"
    outranks: bool = True
    protected: bool = False
    mixed: bool = False
    short_of_memory: bool = False
    limited: bool = False
    queue_nodes: str = "ALL"

    def releasable_conf(self, kind: Kind) -> str:
        key = "LicenseName" if kind == "-L" else "GresName"
        protection = " MinRunTime=1-00:00:00" if self.protected else ""
        return f"{key}={self.releasable} Server=None Interactive=Suspend{protection}\n"

    def node_lines(self, queue: Queue) -> list[str]:
        """Every node has the same loopback address, where guest/mute_node.py listens."""
        memory = _NODE_MEGABYTES if self.short_of_memory else _ROOMY_NODE_MEGABYTES
        gres = " Gres=abaqus:1,other:1" if queue.kind == "GRES" else ""
        groups = [(1, queue.holders, gres), (queue.holders + 1, queue.nodes, "")]
        return [
            f"NodeName=n[{first}-{last}] NodeAddr={','.join(['127.0.0.1'] * (last + 1 - first))} "
            f"Port={MUTE_PORT} CPUs=32 RealMemory={memory} State=IDLE{own}"
            for first, last, own in groups
            if first <= last
        ]

    def settings(self, queue: Queue) -> list[str]:
        pools = f"Licenses=abaqus:{queue.holders},other:{queue.holders}"
        lines = [
            "PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND",
            f"PartitionName=queue Nodes={self.queue_nodes} PriorityTier={1 + self.outranks} "
            "PreemptMode=OFF",
            pools if queue.kind == "-L" else "GresTypes=abaqus,other",
        ]
        if self.limited:
            lines.append("AccountingStorageType=accounting_storage/slurmdbd")
            lines.append("AccountingStorageEnforce=limits")
        return lines


SUBMISSION = Workload("submission", 0, None, outranks=False, queue_nodes="n1")
"""Slurm tests each new job on every node of its partition, so the queue is made on one."""
PROTECTED = Workload("no victim, holders protected", 1.05, "protected", protected=True)
WORKLOADS = (
    Workload("none releasable", 1.05, None, releasable="other"),
    Workload("no victim, equal rank", 1.05, "no-victims", outranks=False),
    PROTECTED,
    Workload("mix", 1.05, "protected", protected=True, mixed=True),
    Workload("victims, blocked by memory", 1.25, "resources", short_of_memory=True),
    Workload("victims, blocked by a limit", 1.25, None, limited=True),
)


def matching(keyword: str, workloads: Sequence[Workload]) -> list[tuple[Kind, Workload]]:
    named = {f"{kind}, {each.name}": (kind, each) for kind in KINDS for each in workloads}
    if found := [pair for name, pair in named.items() if keyword.lower() in name.lower()]:
        return found
    raise InputError(f"no workload's name has {keyword!r}; they are: {'; '.join(named)}")
