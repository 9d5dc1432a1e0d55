"""What the checks look at, and what they report."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from slurm_releasable.errors import InputError
from slurm_releasable.slurm.conf import Partition, SlurmConf
from slurm_releasable.slurm.gres_conf import GresLine
from slurm_releasable.slurm.releasable_conf import ReleasableConf
from slurm_releasable.slurm.syntax import Setting

# An error stops handovers, a warning stops some of them, and a note stops none.
ERROR, WARNING, NOTE = "error", "warning", "note"
_DEFAULT_GRACE_TIME = 2


@dataclass(frozen=True)
class Finding:
    """`line` is None when the fix is a new line, or no line at all."""

    severity: str
    check: str
    message: str
    fix: str
    file: str | None = None
    line: int | None = None


def finding(
    severity: str, check: str, place: Setting | Path | str | None, message: str, fix: str
) -> Finding:
    if isinstance(place, Setting):
        return Finding(severity, check, message, fix, place.file, place.line)
    return Finding(severity, check, message, fix, None if place is None else str(place))


def unreadable(check: str, error: InputError, fix: str = "Correct this line.") -> Finding:
    return Finding(ERROR, check, error.cause, fix, error.file, error.line)


@dataclass
class Site:
    """A site's files. `running` is the controller's configuration, empty if it was not asked."""

    slurm: SlurmConf
    releasable: ReleasableConf
    gres: list[GresLine] = field(default_factory=list)
    cgroup: SlurmConf | None = None
    live: bool = False
    on_controller: bool = False
    running: dict[str, str] = field(default_factory=dict)

    def beside(self, name: str) -> Path:
        return Path(self.slurm.file).with_name(name)

    def place(self, key: str) -> Setting | str:
        """The line that sets a key in slurm.conf, or else the file to add it to."""
        return self.slurm.get(key) or self.slurm.file

    def grace_time(self) -> tuple[int, Setting | None]:
        """Seconds from SIGTSTP to the stop, and the line that sets them."""
        setting = self.slurm.get("PreemptParameters")
        if setting and (match := re.search(r"suspend_grace_time=(\d+)$", setting.value, re.I)):
            return int(match[1]), setting
        return _DEFAULT_GRACE_TIME, None

    def preempt_modes(self, partition: Partition) -> list[str]:
        own = partition.get("PreemptMode")
        return own.words if own else self.slurm.words("PreemptMode")

    @property
    def by_qos(self) -> bool:
        return self.slurm.value("PreemptType").lower() == "preempt/qos"

    @property
    def needs_ranks(self) -> bool:
        """Owners and HeadroomFrom suspend jobs that nothing outranks."""
        resources = self.releasable.resources
        return not any(each.owners or each.value("HeadroomFrom") for each in resources)

    @property
    def has_database(self) -> bool:
        return "slurmdbd" in self.slurm.value("AccountingStorageType").lower()

    @property
    def proctrack(self) -> str:
        return self.slurm.value("ProctrackType", "proctrack/cgroup").lower()

    def pairs(self) -> list[tuple[Partition, Partition]]:
        """Each partition whose jobs may be suspended, with each whose jobs may outrank them."""
        partitions = self.slurm.partitions.values()
        if self.by_qos:
            return [(partition, partition) for partition in partitions]
        return [
            (low, high)
            for low in partitions
            if "suspend" in self.preempt_modes(low)
            for high in partitions
            if high.priority_tier > low.priority_tier
        ]
