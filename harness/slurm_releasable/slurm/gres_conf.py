"""gres.conf: which generic resources are devices, and their flags."""

from dataclasses import dataclass
from pathlib import Path

from slurm_releasable.slurm.conf import Entry
from slurm_releasable.slurm.syntax import OnError, read_statements
from slurm_releasable.slurm.text import read_text

DEVICE_GRES = frozenset({"gpu", "mps", "shard", "nic"})


@dataclass(frozen=True)
class GresLine(Entry):
    """One line with a Name, which is `name`."""

    @property
    def has_files(self) -> bool:
        return bool(self.get("File") or self.get("MultipleFiles"))

    @property
    def flags(self) -> list[str]:
        flags = self.get("Flags")
        return flags.words if flags else []

    def describes(self, gres: str) -> bool:
        """Whether this line is about `name` or `name:type`."""
        name, _, kind = gres.lower().partition(":")
        own_kind = self.value("Type").lower()
        return self.name.lower() == name and (not kind or own_kind in ("", kind))


def read_gres_conf(path: Path, on_error: OnError | None = None) -> list[GresLine]:
    lines = []
    for statement in read_statements(read_text(path), str(path), path.parent, on_error):
        settings = {setting.key.lower(): setting for setting in statement}
        if name := settings.get("name"):
            lines.append(GresLine(name.value, name, settings))
    return lines
