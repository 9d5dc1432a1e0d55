"""A cluster with no namespaces: one folder, one user, and every daemon on a port of its own."""

import contextlib
import dataclasses
import os
import pwd
import random
import re
import socket
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from slurm_releasable.cluster.layout import Layout
from slurm_releasable.cluster.local.cluster import LocalCluster, as_one_user, layout_fields
from slurm_releasable.cluster.local.installation import Installation
from slurm_releasable.cluster.local.supervisor.folder import NAME_PREFIX
from slurm_releasable.cluster.spec import ClusterSpec, File
from slurm_releasable.errors import SetupError

_PLACES = ("conf", "run", "spool", "database", "logs", "state", "shared", "tools", "munge_socket")
_LINKS = "/usr/local/bin"
# Below the ports that the kernel hands out, and above those of Slurm and license servers.
_PORT_BLOCKS = range(28000, 32700, 128)
_PORTS = ("controller_port", "slurmd_port", "slurmdbd_port", "license_port", "first_packed_port")
_MOST_NODES = _PORT_BLOCKS.step - len(_PORTS)


def temporary_folder() -> Path:
    """A socket's path must be short, and the folder's name goes into shell lines."""
    folder = Path(tempfile.gettempdir()).resolve()
    return folder if re.fullmatch(r"[\w./-]{1,40}", str(folder), re.A) else Path("/tmp").resolve()


def _bound(port: int, reuse: bool = False) -> socket.socket:
    probe = socket.socket()
    probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, reuse)
    try:
        probe.bind(("", port))
    except OSError:
        probe.close()
        raise
    return probe


def reserve_ports(count: int) -> socket.socket:
    """The ports after this socket's are free, and other clusters keep off them while it is open."""
    for first in random.sample(_PORT_BLOCKS, len(_PORT_BLOCKS)):
        with contextlib.suppress(OSError), contextlib.ExitStack() as on_failure:
            lock = on_failure.enter_context(_bound(first))
            for port in range(first + 1, first + 1 + count):
                # As the daemons do, past the connections that an earlier cluster has closed.
                _bound(port, reuse=True).close()
            on_failure.pop_all()
            return lock
    raise SetupError(f"no free ports from {_PORT_BLOCKS.start} to {_PORT_BLOCKS.stop}")


def _own_name() -> str:
    try:
        return pwd.getpwuid(os.geteuid()).pw_name
    except KeyError:
        raise SetupError(f"Slurm needs a name for this user, uid {os.geteuid()}") from None


class PlainCluster(LocalCluster):
    """A scenario's /etc/slurm becomes FOLDER/etc/slurm, and so on; its users are this user."""

    def __init__(self, spec: ClusterSpec, name: str, slurm: Installation) -> None:
        spec.check()
        if len(spec.conf.nodes) > _MOST_NODES:
            raise SetupError(f"without namespaces a cluster can have {_MOST_NODES} nodes")
        user = _own_name()
        self.folder = str(temporary_folder() / f"{NAME_PREFIX}{os.urandom(4).hex()}")
        self.process_mark = f"{self.folder}/"
        self._reservation = reserve_ports(len(_PORTS) - 1 + len(spec.conf.nodes))
        first = self._reservation.getsockname()[1] + 1
        fields: dict[str, Any] = {place: self.folder + getattr(Layout, place) for place in _PLACES}
        fields |= {port: number for number, port in enumerate(_PORTS, first)}
        fields |= layout_fields(
            slurm, fields["tools"], SlurmctldHost="localhost(127.0.0.1)", SlurmdUser=user
        )
        # Else the way to slurmdbd would use the machine's own munged.
        fields["settings"]["AccountingStoragePass"] = fields["munge_socket"]
        fields["path"] = f"{self.folder}{_LINKS}:{fields['path']}"
        layout = Layout(slurm_user=user, **fields)
        super().__init__(dataclasses.replace(spec, packed=True), layout, name, slurm)

        moved = [getattr(Layout, place) for place in _PLACES] + [_LINKS, "/tmp", "/home/alice"]
        moved += [path for path in spec.files if path.startswith("/")]
        kept = "|".join(map(re.escape, [self.folder, str(slurm.plugins)]))
        paths = "|".join(map(re.escape, moved))
        self._movable = re.compile(rf"(?<![\w./-])(?!{kept})({paths})(?![\w-])")

    def localize(self, text: str) -> str:
        text = self._movable.sub(lambda path: self.folder + path[0], text)
        text = as_one_user(text, self.layout.slurm_user)
        server = f"{Layout.license_port}@{self.spec.controllers[0]}"
        return text.replace(server, f"{self.layout.license_port}@localhost")

    @property
    def users(self) -> tuple[str, ...]:
        return (self.layout.slurm_user,)

    @property
    def base_environment(self) -> dict[str, str]:
        own = {"HOME": f"{self.folder}/home/alice", "TMPDIR": f"{self.folder}/tmp"}
        return super().base_environment | own

    def account(self, user: str | None) -> str | None:
        return None

    def plan(self) -> dict[str, Any]:
        return {"folder": self.folder}

    def install(self) -> None:
        layout, environment = self.layout, self.base_environment
        folders = [layout.conf, layout.run, layout.spool, layout.database, layout.logs]
        folders += [layout.state, layout.stand_ins, layout.tools, self.folder + _LINKS]
        folders += [environment["HOME"], environment["TMPDIR"]]
        self.run(["mkdir", "-p", *folders], folder=self.folder, check=True)
        self.unpack_tools("localhost")
        self.run(f"ln -s {layout.tools}/bin/* {self.folder}{_LINKS}", check=True)

    def configure(self, spec: ClusterSpec) -> None:
        super().configure(dataclasses.replace(spec, packed=True))

    def write_files(self, files: Mapping[str, File], host: str | None = None) -> None:
        for path in files:
            if not os.path.normpath(path).startswith(self.process_mark):
                raise SetupError(f"will not write {path}, which is outside the cluster's folder")
        own = {path: dataclasses.replace(file, owner=None) for path, file in files.items()}
        super().write_files(own, host)

    def destroy(self) -> None:
        super().destroy()
        self._reservation.close()
