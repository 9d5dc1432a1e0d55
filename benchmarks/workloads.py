"""The queues of the scheduler benchmarks, and the configuration that keeps each one waiting.

Each holder has a node to itself, with one core, 60% of its memory, and one token each of `abaqus`
and `other`. No token is free.
"""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from benchmarks import account_tree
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
    has_accounts: bool = False
    """Holders and pending jobs go round the lowest accounts of `account_tree`."""

    def _line(self, partition: str, megabytes: int, tokens: list[str], node: str = "-") -> str:
        licenses = ",".join(tokens) if self.kind == "-L" else ""
        gres = ",".join(f"gres/{name}:1" for name in tokens) if self.kind == "GRES" else ""
        return f"{partition} {megabytes} {licenses or '-'} {gres or '-'} {node}"

    def _with_accounts(self, lines: Iterable[str]) -> Iterator[str]:
        accounts = itertools.cycle(account_tree.LEAVES if self.has_accounts else ["-"])
        return (f"{line} {next(accounts)}\n" for line in lines)

    def holder_lines(self) -> Iterator[str]:
        """Input for guest/submit.c."""
        return self._with_accounts(
            self._line("low", _HOLDER_MEGABYTES, ["abaqus", "other"], f"n{number}")
            for number in range(1, self.holders + 1)
        )

    def pending_lines(self) -> Iterator[str]:
        shapes = [self._line("queue", _JOB_MEGABYTES, ["abaqus"])]
        if self.mixed:
            shapes.append(self._line("queue", _JOB_MEGABYTES, ["other"]))
            shapes.append(self._line("queue", _NODE_MEGABYTES, []))
        return self._with_accounts(itertools.islice(itertools.cycle(shapes), self.pending))


@dataclass(frozen=True)
class Workload:
    name: str
    cause: str | None
    """What the plugin must write in the first pending job's record, to show why it waits.

    An empty one stands for any.
    """
    releasable: str = "abaqus"
    outranks: bool = True
    protected: bool = False
    mixed: bool = False
    short_of_memory: bool = False
    limited: bool = False
    queue_nodes: str = "ALL"
    owned: bool = False
    """Accounts own shares, and each uses all of its own."""

    @property
    def needs_database(self) -> bool:
        return self.limited or self.owned

    def releasable_conf(self, queue: Queue) -> str:
        key = "LicenseName" if queue.kind == "-L" else "GresName"
        owners = f" Owners={account_tree.shares(queue.holders)}" if self.owned else ""
        protection = " MinRunTime=1-00:00:00" if self.protected else ""
        return f"{key}={self.releasable} Server=None Interactive=Suspend{protection}{owners}\n"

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
            f"PreemptMode={'SUSPEND' if self.owned else 'OFF'}",
            pools if queue.kind == "-L" else "GresTypes=abaqus,other",
        ]
        if self.needs_database:
            lines.append("AccountingStorageType=accounting_storage/slurmdbd")
            lines.append("AccountingStorageEnforce=limits")
        return lines


SUBMISSION = Workload("submission", None, outranks=False, queue_nodes="n1")
"""Slurm tests each new job on every node of its partition, so the queue is made on one."""
PROTECTED = Workload("no victim, holders protected", "protected", protected=True)
WORKLOADS = (
    Workload("none releasable", None, releasable="other"),
    Workload("no victim, equal rank", "no-victims", outranks=False),
    PROTECTED,
    Workload("mix", "protected", protected=True, mixed=True),
    Workload("victims, blocked by memory", "resources", short_of_memory=True),
    Workload("victims, blocked by a limit", None, limited=True),
    Workload("500 accounts that own shares", "", outranks=False, owned=True),
)


def matching(keyword: str, workloads: Sequence[Workload]) -> list[tuple[Kind, Workload]]:
    pairs = [(kind, each) for kind in KINDS for each in workloads if kind == "-L" or not each.owned]
    named = {f"{kind}, {each.name}": (kind, each) for kind, each in pairs}
    if found := [pair for name, pair in named.items() if keyword.lower() in name.lower()]:
        return found
    raise InputError(f"no workload's name has {keyword!r}; they are: {'; '.join(named)}")
