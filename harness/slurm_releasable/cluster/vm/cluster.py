"""A cluster that has a virtual machine to itself. Its hosts look like the Docker back end's."""

import dataclasses
import re
from pathlib import Path
from typing import Self

from slurm_releasable.cluster import tools
from slurm_releasable.cluster.daemons import Daemon
from slurm_releasable.cluster.docker.image_cluster import ImageCluster
from slurm_releasable.cluster.hosts import side_by_side
from slurm_releasable.cluster.spec import ClusterSpec, File
from slurm_releasable.cluster.vm import inventory
from slurm_releasable.cluster.vm.machine import Machine
from slurm_releasable.cluster.vm.pool import Pool

_SUBNET = "10.230.0"
_AS_AT_SITES = {
    "ProctrackType": "proctrack/cgroup",
    "TaskPlugin": "task/cgroup",
    "JobAcctGatherType": "jobacct_gather/cgroup",
    "PrologFlags": "Contain",
}
_FOR_EMULATION = {"AuthInfo": "cred_expire=25"}
"""A launch can take longer than the 5 s that other clusters allow."""
_AS_A_SERVICE = {"INVOCATION_ID": "harness"}
"""systemd sets it. Without it, a slurmd in a cgroup namespace exits at its first reconfigure."""
_CGROUP_CONF = File("CgroupPlugin=cgroup/v2\nConstrainCores=yes\nConstrainDevices=yes\n")
_ASKS_A_SERVER = re.compile(r"\bServer=(?!None\b)|\blicense-server\b", re.I)
_COMPILE_SECONDS = 300
_SETS_SYSTEMD = re.compile(r"^[^#\n]*\bIgnoreSystemd\s*=", re.I | re.M)


def _with_cgroups(spec: ClusterSpec) -> ClusterSpec:
    """The hosts have no systemd to ask for a cgroup."""
    own = spec.files.get("cgroup.conf") or spec.files.get("/etc/slurm/cgroup.conf") or _CGROUP_CONF
    if not _SETS_SYSTEMD.search(own.text):
        own = dataclasses.replace(own, text=f"{own.text.rstrip()}\nIgnoreSystemd=yes\n")
    files = {name: file for name, file in spec.files.items() if name != "/etc/slurm/cgroup.conf"}
    return dataclasses.replace(spec, files=files | {"cgroup.conf": own})


class VmCluster(ImageCluster):
    pool: Pool
    has_own_kernel = True

    def __init__(self, spec: ClusterSpec, name: str, keep: bool) -> None:
        super().__init__(spec, name, keep)
        self._machine: Machine | None = None

    @classmethod
    def attach(cls, folder: Path, host: str | None) -> Self:
        """Join the cluster in that machine, on the controller and on `host`."""
        record = inventory.record(folder)
        cluster = cls(ClusterSpec(**record["spec"]), record["name"], keep=True)
        for each in {cluster.spec.host_of(None), cluster.spec.host_of(host)}:
            cluster._connections[each] = Machine(folder).agent(each)
        return cluster

    def create_hosts(self) -> None:
        layout, hosts = self.layout, self.spec.hosts
        self._machine = machine = self.pool.take()
        inventory.register(machine.folder, self.name, hosts, self.outline)
        if self.keep:
            machine.keep()
        plan = {
            "ip": "ip",
            "addresses": {host: f"{_SUBNET}.{number}" for number, host in enumerate(hosts, 10)},
            "shared": [layout.logs, layout.state, layout.shared, layout.tools],
            "spool": layout.spool,
            "in_memory": {layout.database: "", layout.spool: "mode=755", "/dev/shm": "size=64m"},
        }
        machine.tell("create", plan)
        self._connections = {host: machine.agent(host, self.slowness) for host in hosts}
        side_by_side(self.start_munge, hosts)
        side_by_side(self.install, hosts)
        texts = (file.text for file in self.spec.files.values())
        if self.is_emulated and any(map(_ASKS_A_SERVER.search, texts)):
            # Only root can save its bytecode. Compiling it at each count can pass a hook's limit.
            self.run(["releasable", "license-server", "--help"], timeout=_COMPILE_SECONDS)

    def configure(self, spec: ClusterSpec) -> None:
        defaults = _AS_AT_SITES | (_FOR_EMULATION if self.is_emulated else {})
        settings = {key: value for key, value in defaults.items() if not spec.conf.get(key)}
        self.layout = dataclasses.replace(self.layout, settings=settings)
        super().configure(_with_cgroups(spec))

    def daemon(self, kind: str, host: str | None = None) -> Daemon:
        daemon = super().daemon(kind, host)
        added = _AS_A_SERVICE if kind == "slurmd" else {}
        return dataclasses.replace(daemon, environment=daemon.environment | added)

    def unpack(self, files: dict[str, bytes], folder: str) -> None:
        """Not through the agent, which under emulation takes seconds to decode the plugins."""
        assert self._machine
        data = tools.archive(files)
        self._machine.tell("unpack", self.spec.host_of(None), folder, len(data), data=data)

    def destroy(self) -> None:
        self.disconnect()
        machine, self._machine = self._machine, None
        if machine:
            self.pool.give_back(machine)

    def set_connected(self, host: str, connected: bool) -> None:
        assert self._machine
        self._machine.tell("link", "up" if connected else "down", self.spec.host_of(host))

    def save_logs(self, folder: Path) -> None:
        """The console log comes first, as a guest that has crashed gives no other."""
        if self._machine:
            folder.mkdir(parents=True, exist_ok=True)
            (folder / "console.log").write_text(self._machine.console(), encoding="utf-8")
        super().save_logs(folder)
