"""What a cluster is to be, whichever back end makes it."""

import functools
import re
from dataclasses import dataclass, field
from typing import Literal

from slurm_releasable.errors import InputError
from slurm_releasable.slurm.conf import SlurmConf, parse_conf

USERS = ("alice", "bob")
ACCOUNT = "lab"
DEFAULT_CONTROLLER = "ctl"
MAX_HOSTS = 32

Select = Literal["releasable", "stock"]
Sanitizer = Literal["asan", "valgrind"]

_INCLUDE = re.compile(r"^[ \t]*include[ \t]+(?:/etc/slurm/)?(\S+)[ \t]*$", re.I | re.M)
_HOST_NAME = re.compile(r"[A-Za-z0-9][\w.-]{0,62}", re.A)


@dataclass(frozen=True)
class File:
    """With no `mode`, a file is executable if it starts with `#!`."""

    text: str
    mode: int | None = None
    owner: str | None = None

    @property
    def permissions(self) -> int:
        if self.mode is not None:
            return self.mode
        return 0o755 if self.text.startswith("#!") else 0o644


@dataclass(frozen=True)
class ClusterSpec:
    slurm_conf: str
    """Laid over the base configuration. It names the nodes, and may name the controllers."""
    files: dict[str, File] = field(default_factory=dict)
    """For every host. A name with no leading `/`, such as releasable.conf, is beside slurm.conf."""
    select: Select = "releasable"
    """With "stock" the plugins are neither built nor installed, and cons_tres is forced."""
    sacctmgr: tuple[str, ...] = ()
    """Commands for sacctmgr, run before slurmctld starts."""
    server_tokens: dict[str, int] = field(default_factory=dict)
    """The stand-in license server's pools, where they are not those of slurm.conf."""
    packed: bool = False
    """Run every slurmd on the controller's host, each on its own port."""
    slurmd_nodes: tuple[str, ...] | None = None
    """The nodes that get a slurmd; by default all."""
    environment: dict[str, str] = field(default_factory=dict)
    """Added for Slurm's daemons and for every command."""
    sanitizer: Sanitizer | None = None
    packages: tuple[str, ...] = ()
    """Debian's, to install on every host."""

    @functools.cached_property
    def conf(self) -> SlurmConf:
        """The user's slurm.conf alone, with the files that it includes."""

        def included(line: re.Match[str]) -> str:
            file = self.files.get(line[1]) or self.files.get(f"/etc/slurm/{line[1]}")
            return file.text if file else line[0]

        return parse_conf(_INCLUDE.sub(included, self.slurm_conf))

    @property
    def controllers(self) -> list[str]:
        """The primary, then the backups."""
        names = [setting.value.partition("(")[0] for setting in self.conf.all("SlurmctldHost")]
        return names or [DEFAULT_CONTROLLER]

    @property
    def nodes(self) -> list[str]:
        """Those that have a slurmd."""
        return list(self.conf.nodes if self.slurmd_nodes is None else self.slurmd_nodes)

    @property
    def hosts(self) -> list[str]:
        return list(dict.fromkeys(self.controllers + ([] if self.packed else self.nodes)))

    @property
    def accounting(self) -> bool:
        return "slurmdbd" in self.conf.value("AccountingStorageType").lower()

    def host_of(self, name: str | None) -> str:
        """Where a node's or a controller's processes run. None is the primary controller."""
        if name in self.controllers or (name in self.nodes and not self.packed):
            return str(name)
        if name is None or name in self.nodes:
            return self.controllers[0]
        known = ", ".join(dict.fromkeys(self.controllers + self.nodes[:20]))
        raise InputError(f"the cluster has no host {name}; it has {known}")

    def check(self) -> None:
        """Refuse what no back end can start."""
        if not self.conf.nodes:
            raise InputError("slurm.conf names no node; add a NodeName line", "slurm.conf", 1)
        for name in self.hosts:
            if not _HOST_NAME.fullmatch(name):
                raise InputError(f"{name!r} cannot be a host's name", "slurm.conf", 1)
        if len(self.hosts) > MAX_HOSTS:
            cause = f"{len(self.hosts)} hosts are past the limit of {MAX_HOSTS}; set `packed: true`"
            raise next(iter(self.conf.nodes.values())).head.error(cause)
        if self.sacctmgr and not self.accounting:
            cause = "sacctmgr needs AccountingStorageType=accounting_storage/slurmdbd in slurm.conf"
            raise InputError(cause, "slurm.conf", 1)
