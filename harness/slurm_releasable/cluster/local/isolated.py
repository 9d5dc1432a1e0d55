"""A cluster in private namespaces, where hosts, paths and ports are those of the Docker one."""

import os
import sys
from pathlib import Path
from typing import Any

from slurm_releasable.cluster import tools
from slurm_releasable.cluster.hosts import side_by_side
from slurm_releasable.cluster.layout import Layout
from slurm_releasable.cluster.local.cluster import (
    LocalCluster,
    as_one_user,
    helper_folders,
    layout_fields,
)
from slurm_releasable.cluster.local.installation import Installation, library_environment
from slurm_releasable.cluster.spec import USERS, ClusterSpec

_UIDS = {"alice": 2001, "bob": 2002, "slurm": 2000}
_SUBNET = "10.230.0"
_LINKS = "/usr/local/bin"
# Among these are the sockets, keys and state of the machine's real services.
_HIDDEN = ("/proc", "/dev", "/run", "/var", "/home", "/etc/munge", "/etc/resolv.conf")


def _only_user() -> tuple[int, int] | None:
    """Without root there is one id. With this one, root's files look like SlurmUser's own, so
    that the plugin still trusts a hook such as /bin/true."""
    if not os.geteuid():
        return None
    uid, gid = (int(Path(f"/proc/sys/kernel/overflow{kind}id").read_text()) for kind in "ug")
    return uid, gid


def _needed(slurm: Installation, layout: Layout) -> list[str]:
    """What must be there even if it lies in a hidden folder. Parents come first."""
    python = [
        sys.prefix,
        sys.base_prefix,
        str(Path(sys.executable).parent),
        *layout.python_path,
    ]
    helpers = (str(Path(folder).parent) for folder in helper_folders(slurm))
    libraries = library_environment().get("LD_LIBRARY_PATH", "").split(":")
    given = [Path(each) for each in (str(slurm.prefix), *python, *helpers, *libraries)]
    folders = [each for each in given if each.is_absolute() and each.is_dir()]
    return sorted({str(path) for each in folders for path in (each, each.resolve())})


class IsolatedCluster(LocalCluster):
    def __init__(self, spec: ClusterSpec, name: str, slurm: Installation) -> None:
        self._only_user = _only_user()
        settings = {"SlurmdUser": Layout.slurm_user} if self._only_user else {}
        layout = Layout(**layout_fields(slurm, Layout.tools, **settings))
        super().__init__(spec, layout, name, slurm)

    def localize(self, text: str) -> str:
        return as_one_user(text, USERS[0]) if self._only_user else text

    @property
    def users(self) -> tuple[str, ...]:
        return USERS[:1] if self._only_user else USERS

    def plan(self) -> dict[str, Any]:
        layout = self.layout
        numbered = enumerate(self.spec.hosts, 10)
        addresses = {host: f"{_SUBNET}.{number}" for number, host in numbered}
        own_files = [path for path in self.spec.files if path.startswith("/")]
        links = [f"{_LINKS}/{name}" for name in self._commands()]
        return {
            "ip": self.slurm.program("ip"),
            "addresses": addresses,
            "only_user": self._only_user,
            "hidden": [*_HIDDEN, *own_files, *links],
            "needed": _needed(self.slurm, layout),
            "shared": [layout.logs, layout.state, layout.shared, layout.tools],
            "folders": self._folders(),
            "files": self._name_files(addresses),
        }

    def install(self) -> None:
        """Hooks have a plain PATH, so the commands are linked where they look."""
        self.unpack_tools(self.spec.controllers[0])
        script = f'mkdir -p {_LINKS} && ln -s "$@" {_LINKS} && ln -s /run /var/run'
        command = ["sh", "-c", script, "sh", *self._commands().values()]
        side_by_side(lambda host: self.run(command, host=host, check=True), self.spec.hosts)

    def set_connected(self, host: str, connected: bool) -> None:
        self._supervisor.tell(["link", "up" if connected else "down", self.spec.host_of(host)])

    def _commands(self) -> dict[str, str]:
        commands = {name: f"{self.layout.tools}/bin/{name}" for name in tools.COMMANDS}
        if str(self.slurm.prefix) not in ("/", "/usr", "/usr/local"):
            commands |= {path.name: str(path) for path in self.slurm.prefix.glob("bin/s*")}
        return commands

    def _folders(self) -> dict[str, tuple[int, int]]:
        """Each starts empty, with this mode and owner."""
        layout = self.layout
        public = ["/tmp", "/var/tmp", "/dev/shm", layout.shared, layout.stand_ins, layout.database]
        slurms = [layout.logs, layout.state, layout.run, str(Path(layout.munge_socket).parent)]
        folders = dict.fromkeys(public, (0o1777, 0))
        folders |= dict.fromkeys(["/root", layout.conf, layout.spool, layout.tools], (0o755, 0))
        folders |= dict.fromkeys(slurms, (0o755, _UIDS["slurm"]))
        folders |= {f"/home/{name}": (0o755, _UIDS[name]) for name in USERS}
        return {
            path: (mode, 0 if self._only_user else uid) for path, (mode, uid) in folders.items()
        }

    def _name_files(self, addresses: dict[str, str]) -> dict[str, str]:
        ids = {name: self._only_user or (uid, uid) for name, uid in _UIDS.items()}
        ids |= {"root": (0, 0), "nobody": (65534, 65534)}
        homes = {"root": "/root"} | {name: f"/home/{name}" for name in USERS}
        hosts = {"localhost": "127.0.0.1"} | addresses
        lines = {
            "/etc/passwd": [
                f"{name}:x:{uid}:{gid}::{homes.get(name, '/')}:/bin/bash"
                for name, (uid, gid) in ids.items()
            ],
            "/etc/shadow": [f"{name}:*:::::::" for name in ids],
            "/etc/group": [f"{name}:x:{gid}:" for name, (_, gid) in ids.items()],
            "/etc/hosts": [f"{address} {host}" for host, address in hosts.items()],
            "/etc/nsswitch.conf": [f"{kind}: files" for kind in ("passwd", "group", "hosts")],
        }
        return {path: "\n".join(each) + "\n" for path, each in lines.items()}
