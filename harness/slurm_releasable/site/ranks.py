"""Who outranks whom, as far as Slurm's own commands show it."""

import math
from dataclasses import dataclass, field

from slurm_releasable.errors import SetupError
from slurm_releasable.site import live
from slurm_releasable.site.live import Job
from slurm_releasable.slurm.ranks import QOS_COLUMNS, Qos, parse_qos, preempt_mode


@dataclass(frozen=True)
class Partition:
    tier: int = 1
    preempt_mode: str = "off"
    overtime: float = 0
    """OverTimeLimit, in seconds."""


@dataclass(frozen=True)
class Ranks:
    """`qos` is None under preempt/partition_prio, and empty if slurmdbd does not answer."""

    partitions: dict[str, Partition] = field(default_factory=dict)
    qos: dict[str, Qos] | None = None

    def outranks(self, job: Job, other: Job) -> bool:
        if self.qos is None:
            return self.rank(job) > self.rank(other)
        return other.qos in self.qos.get(job.qos, Qos()).preempts

    def takes_cores(self, job: Job, other: Job) -> bool:
        """Gang scheduling goes by tier first, even under preempt/qos."""
        tier, other_tier = self.partition(job).tier, self.partition(other).tier
        return self.outranks(job, other) if tier == other_tier else tier > other_tier

    def rank(self, job: Job) -> int:
        if self.qos is None:
            return self.partition(job).tier
        return len(self.qos.get(job.qos, Qos()).preempts)

    def preempt_mode(self, job: Job) -> str:
        """In lower case, and `off` for a job that is never a victim."""
        if "+" in job.label:
            return "off"
        if self.qos is None:
            return self.partition(job).preempt_mode
        return self.qos.get(job.qos, Qos()).preempt_mode

    def partition(self, job: Job) -> Partition:
        """A pending job may name several, and get the lowest."""
        if job.partition in self.partitions:
            return self.partitions[job.partition]
        named = (self.partitions.get(name, Partition()) for name in job.partition.split(","))
        return min(named, key=lambda each: each.tier)


def read_ranks(config: dict[str, str]) -> Ranks:
    default_mode = preempt_mode(config.get("preemptmode", ""))
    default_overtime = _overtime(config.get("overtimelimit", ""), 0)
    partitions = {
        fields["PartitionName"]: Partition(
            int(fields.get("PriorityTier", 1)),
            preempt_mode(fields.get("PreemptMode", ""), default_mode),
            _overtime(fields.get("OverTimeLimit", ""), default_overtime),
        )
        for fields in live.partitions()
        if "PartitionName" in fields
    }
    by_qos = config.get("preempttype") == "preempt/qos"
    return Ranks(partitions, _read_qos(default_mode) if by_qos else None)


def _read_qos(default_mode: str) -> dict[str, Qos]:
    try:
        return parse_qos(live.accounting("qos", QOS_COLUMNS), default_mode)
    except SetupError:
        return {}


def _overtime(text: str, default: float) -> float:
    """scontrol writes `5`, `5 min`, `UNLIMITED`, or `NONE` for the default."""
    word = text.partition(" ")[0]
    if word.isdecimal():
        return int(word) * 60
    return math.inf if word == "UNLIMITED" else default
