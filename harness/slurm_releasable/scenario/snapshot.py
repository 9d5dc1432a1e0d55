"""Slurm's own view at one moment, from `scontrol --details show` of licenses, jobs and nodes."""

import functools
import re
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from slurm_releasable.slurm.hostlist import expand_hosts
from slurm_releasable.slurm.record import Record, parse_record
from slurm_releasable.slurm.syntax import parse_count

ALLOCATED = frozenset({"RUNNING", "CONFIGURING", "COMPLETING", "SUSPENDED", "STOPPED"})
_WAITING = frozenset({"PENDING", "REQUEUED", "REQUEUE_HOLD", "SPECIAL_EXIT", "SIGNALING"})
_RECORD_START = re.compile(r"^(?=(?:LicenseName|JobId|NodeName)=|scontrol: )", re.M)
_PAIR = re.compile(r"(?<!\S)([A-Za-z][\w:/]*)=(\S*)")
_WHOLE_LINE = re.compile(r"^   (SystemComment|AdminComment|Comment|StdOut|WorkDir)=(.*)", re.M)
_AFTER_NAME = re.compile(r"\n   (?:SLUID|HetJobIdSet)=.*")
_REASON = re.compile(r"^   JobState=\S+ Reason=(.*) Dependency=", re.M)
_ALLOCATION = re.compile(r"^ +Nodes=(\S+) CPU_IDs=(\S*) Mem=(\d+) GRES=(.*)", re.M)
_GRES_ITEM = re.compile(r"([^,(]+)(?:\((?:CNT:(\d+))?[^)]*\))?")


class Pool(NamedTuple):
    """A license, or a GRES or the memory of one node. `resource` is a TRES name."""

    resource: str
    node: str | None = None

    def __str__(self) -> str:
        return self.resource + (f" on {self.node}" if self.node else "")


@dataclass(frozen=True)
class Count:
    total: int
    used: int
    withheld: int = 0
    """Reserved, or in use outside Slurm."""


@dataclass(frozen=True)
class Job:
    id: int
    fields: dict[str, str]
    nodes: tuple[str, ...] = ()
    cores: frozenset[tuple[str, int]] = frozenset()
    tokens: dict[Pool, int] = field(default_factory=dict)
    """All that it was granted, released or not."""

    @property
    def name(self) -> str:
        return self.fields.get("JobName", "")

    @property
    def state(self) -> str:
        return self.fields.get("JobState", "")

    @property
    def ended(self) -> bool:
        return self.state not in ALLOCATED and self.state not in _WAITING

    @property
    def restarts(self) -> int:
        return int(self.fields.get("Restarts", 0))

    @functools.cached_property
    def record(self) -> Record | None:
        try:
            return parse_record(self.fields.get("SystemComment"))
        except ValueError:
            return None

    @property
    def phase(self) -> str:
        return self.record.phase if self.record else "none"

    @property
    def cause(self) -> str | None:
        return self.record.cause if self.record else None

    @property
    def is_released(self) -> bool:
        return self.state == "SUSPENDED" and self.phase in ("RELEASED", "WAITING")

    @property
    def lends_memory(self) -> bool:
        """Its memory is in swap, or is wanted there."""
        return bool(self.record and (self.record.swapped or "swap" in self.record.flags))

    @property
    def is_held_by_operator(self) -> bool:
        """`scontrol suspend` sets the priority to 0."""
        return self.fields.get("Priority") == "0"

    @property
    def started(self) -> int:
        return self.time("StartTime")

    @property
    def was_suspended(self) -> bool:
        return bool(self.time("SuspendTime"))

    @property
    def spared_until(self) -> float:
        text = self.record.fields.get("spared") if self.record else None
        return datetime.fromisoformat(text).timestamp() if text else 0.0

    def time(self, key: str) -> int:
        """0 for a time that Slurm does not know."""
        text = self.fields.get(key, "")
        return int(text) if text.isdecimal() else 0

    def __str__(self) -> str:
        return f"job {self.id} ({self.name})"


@dataclass(frozen=True)
class Snapshot:
    time: float = 0.0
    """When it was asked for, by the cluster's clock. Its three parts are a moment apart."""
    jobs: dict[int, Job] = field(default_factory=dict)
    counts: dict[Pool, Count] = field(default_factory=dict)
    nodes: dict[str, str] = field(default_factory=dict)
    """Each node's state, such as MIXED or DOWN+NOT_RESPONDING."""
    cpus: dict[str, int] = field(default_factory=dict)

    def in_state(self, *states: str) -> list[Job]:
        return [job for job in self.jobs.values() if job.state in states]

    def is_booting(self, node: str) -> bool:
        return bool(re.search("POWERING_UP|POWERED_DOWN|REBOOT", self.nodes.get(node, "")))

    def is_healthy(self, node: str | None) -> bool:
        return node is None or not re.search(
            "DOWN|NOT_RESP|UNKNOWN|FUTURE", self.nodes.get(node, "")
        )


def parse_fields(record: str) -> dict[str, str]:
    """Users' text comes late in a record, so the first of a key is Slurm's."""
    return dict(reversed(_PAIR.findall(record)))


def _gres(text: str) -> dict[str, int]:
    """`license:abaqus(CNT:2),gpu:1(IDX:0)` by TRES name."""
    counts: dict[str, int] = {}
    for item, counted in _GRES_ITEM.findall(text.replace(":(null)", "").replace("(null)", "")):
        parts = re.split("[:=]", item.strip().removeprefix("gres/").removeprefix("gres:"))
        count = int(counted or 1)
        if not counted and len(parts) > 1 and re.fullmatch(r"\d+[KMGT]?", parts[-1]):
            count = parse_count(parts.pop())
        if parts[0] and "no_consume" not in parts:
            name = "gres/" + ":".join(parts)
            counts[name] = counts.get(name, 0) + count
    return counts


def _numbers(ranges: str) -> list[int]:
    ends = (item.partition("-") for item in ranges.split(",") if item[:1].isdigit())
    return [n for low, _, high in ends for n in range(int(low), int(high or low) + 1)]


def parse_licenses(text: str) -> dict[Pool, int]:
    if text == "(null)" or "|" in text:
        return {}
    tokens: dict[Pool, int] = {}
    for name, count in re.findall(r"([^,;:=]+)(?:[:=](\d+))?", text):
        pool = Pool(f"license/{name}")
        tokens[pool] = tokens.get(pool, 0) + int(count or 1)
    return tokens


@functools.lru_cache(maxsize=4096)
def _job(record: str) -> Job:
    head, _, body = record.partition("\n   UserId=")
    numbers, _, name = _AFTER_NAME.sub("", head).partition(" JobName=")
    fields = parse_fields("UserId=" + body) | parse_fields(numbers) | {"JobName": name}
    fields |= {key: value.strip() for key, value in reversed(_WHOLE_LINE.findall(body))}
    if reason := _REASON.search(body):
        fields["Reason"] = reason[1]

    # Slurm 25.05 keeps showing LicensesAlloc after an update has removed the licenses.
    asked_for = fields.get("Licenses", "")
    tokens = parse_licenses(fields.get("LicensesAlloc", "") if "|" in asked_for else asked_for)
    nodes: list[str] = []
    cores: set[tuple[str, int]] = set()
    asked = _gres(fields.get("TresPerNode", ""))
    for hosts, cpus, memory, gres in _ALLOCATION.findall(body):
        granted = _gres(gres)
        kinds = {name.partition(":")[0] for name, count in granted.items() if count}
        granted |= {name: n for name, n in asked.items() if name.partition(":")[0] not in kinds}
        for node in expand_hosts(hosts):
            nodes.append(node)
            cores.update((node, cpu) for cpu in _numbers(cpus))
            tokens |= {Pool(name, node): n for name, n in (granted | {"mem": int(memory)}).items()}
    return Job(int(fields["JobId"]), fields, tuple(nodes), frozenset(cores), tokens)


def parse_snapshot(text: str, time: float) -> Snapshot | None:
    """None if the controller did not answer every question."""
    snapshot = Snapshot(time)
    for record in _RECORD_START.split(re.sub(r"(?m)^(scontrol: )+(?=\w+=)", "", text)):
        if record.startswith("JobId=") and "\n   UserId=" in record:
            job = _job(record)
            snapshot.jobs[job.id] = job
        elif record.startswith("LicenseName="):
            fields = parse_fields(record)
            withheld = sum(int(fields.get(key, 0)) for key in ("Reserved", "LastDeficit"))
            count = Count(int(fields["Total"]), int(fields["Used"]), withheld)
            snapshot.counts[Pool(f"license/{fields['LicenseName']}")] = count
        elif record.startswith("NodeName="):
            fields = parse_fields(record)
            node = fields["NodeName"]
            snapshot.nodes[node] = fields["State"]
            snapshot.cpus[node] = int(fields.get("CPUEfctv", 0))
            used = _gres(fields.get("GresUsed", "")) | {"mem": int(fields["AllocMem"])}
            totals = _gres(fields.get("Gres", "")) | {"mem": int(fields["RealMemory"])}
            for name, total in totals.items():
                withheld = int(fields.get("MemSpecLimit", 0)) if name == "mem" else 0
                snapshot.counts[Pool(name, node)] = Count(total, used.get(name, 0), withheld)
    failed = re.search(r"(?m)^(scontrol: )*(error: )?slurm_load_\w+ error", text)
    return snapshot if snapshot.nodes and not failed else None
