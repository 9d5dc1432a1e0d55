"""What both kinds of local cluster do alike."""

import abc
import importlib.util
import os
import re
import sys
from pathlib import Path
from typing import Any

from slurm_releasable.cluster import tools
from slurm_releasable.cluster.base import Cluster
from slurm_releasable.cluster.daemons import SANITIZED_CONF, Daemon
from slurm_releasable.cluster.hosts import side_by_side
from slurm_releasable.cluster.layout import Layout
from slurm_releasable.cluster.local.installation import Installation, library_environment
from slurm_releasable.cluster.local.supervisor_client import Supervisor
from slurm_releasable.cluster.spec import USERS, ClusterSpec, File

_HELPERS = ("munged", "mariadbd", "mariadb-install-db", "mpirun", "valgrind")
"""Programs that may be anywhere on the caller's PATH."""
_USER = re.compile(rf"(?<![\w/])({'|'.join(USERS)})\b")


def as_one_user(text: str, name: str) -> str:
    """A scenario's text for a cluster in which all users are one."""
    return _USER.sub(lambda _: name, text)


def helper_folders(slurm: Installation) -> list[str]:
    found = filter(None, map(slurm.program, _HELPERS))
    return list(dict.fromkeys(str(Path(program).absolute().parent) for program in found))


def _library_folders() -> tuple[str, ...]:
    """Where this Python has them from, which may be PYTHONPATH or the user's home."""
    found = filter(None, map(importlib.util.find_spec, ("click", "ClusterShell")))
    return tuple({str(Path(each.origin).parents[1]) for each in found if each.origin})


def layout_fields(slurm: Installation, tools_folder: str, **settings: str) -> dict[str, Any]:
    """What makes a `Layout` use this Slurm and this Python."""
    return {
        "path": ":".join(dict.fromkeys([*slurm.path.split(":"), *helper_folders(slurm)])),
        "python": sys.executable,
        "python_path": _library_folders(),
        "settings": {"PluginDir": f"{tools_folder}/plugins:{slurm.plugins}"} | settings,
    }


class LocalCluster(Cluster):
    def __init__(self, spec: ClusterSpec, layout: Layout, name: str, slurm: Installation) -> None:
        super().__init__(spec, layout, name, keep=False)
        self.slurm = slurm
        self.plugins: dict[str, bytes] = {}
        """By their path under `layout.tools`."""
        self._supervisor = Supervisor()

    @abc.abstractmethod
    def plan(self) -> dict[str, Any]:
        """What the supervisor needs to make the hosts."""

    @abc.abstractmethod
    def install(self) -> None:
        """Once the hosts are up, put the tools and the plugins there."""

    @property
    def base_environment(self) -> dict[str, str]:
        return super().base_environment | library_environment()

    def start_hosts(self) -> None:
        plan = self.plan() | {"environment": library_environment()}
        self._connections = self._supervisor.start(plan, self.spec.hosts)

    def create_hosts(self) -> None:
        self.start_hosts()
        self.install()
        key = os.urandom(64).hex()
        side_by_side(lambda host: self._prepare_host(host, key), self.spec.hosts)

    def destroy(self) -> None:
        self.disconnect()
        self._supervisor.stop()

    def kill_processes(self, node: str) -> None:
        self._supervisor.tell(["kill-steps", self.log_path(self.daemon("slurmd", node))])

    def unpack_tools(self, server_host: str) -> None:
        layout = self.layout
        self.unpack(tools.tool_files(layout, server_host) | self.plugins, layout.tools)
        self.run(["mkdir", "-p", f"{layout.tools}/plugins"], check=True)

    def _prepare_host(self, host: str, key: str) -> None:
        """Start a munged with a key that no other cluster has."""
        layout = self.layout
        folder, user = Path(layout.munge_socket).parent, layout.slurm_user
        files = {f"{folder}/key": File(key, 0o600, user)}
        if self.spec.sanitizer == "asan":
            lines = f"Include slurm.conf\nPluginDir={layout.tools}/asan:{self.slurm.plugins}\n"
            files[f"{layout.conf}/{SANITIZED_CONF}"] = File(lines)
        self.write_files(files, host)
        argv = ["munged", "--foreground", "--force", f"--socket={layout.munge_socket}"]
        argv += [f"--{name}-file={folder}/{name}" for name in ("key", "pid", "seed")]
        self.start_daemon(Daemon(f"munged-{host}", host, argv, user, address=layout.munge_socket))
