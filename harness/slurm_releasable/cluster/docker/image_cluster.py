"""What clusters do alike whose hosts run the image, in containers or in a virtual machine."""

import abc
import os
import re
from typing import Any

from slurm_releasable.cluster import machine, tools
from slurm_releasable.cluster.base import Cluster, Lack, Progress, other_releases
from slurm_releasable.cluster.daemons import SANITIZED_CONF, Daemon
from slurm_releasable.cluster.docker import inventory
from slurm_releasable.cluster.docker.image import ensure_image
from slurm_releasable.cluster.docker.plugin import ensure_plugins
from slurm_releasable.cluster.layout import Layout
from slurm_releasable.cluster.spec import ClusterSpec
from slurm_releasable.errors import InputError, SetupError

_NAME = re.compile(r"[A-Za-z0-9][\w.-]{0,39}", re.A)
_PLUGIN_FOLDER = "/usr/lib/*/slurm-wlm"


class ImageCluster(Cluster):
    def __init__(self, spec: ClusterSpec, name: str, keep: bool) -> None:
        if not _NAME.fullmatch(name):
            raise InputError(
                f"{name!r} cannot name a cluster: use up to 40 letters, digits, - or _"
            )
        super().__init__(spec, Layout(), name, keep)
        self.image = ""
        self.plugins: dict[str, bytes] = {}

    @property
    def outline(self) -> dict[str, Any]:
        """The fields of the spec that another process needs to join the cluster."""
        spec = self.spec
        return {
            "slurm_conf": "\n".join(" ".join(map(str, line)) for line in spec.conf.statements),
            "packed": spec.packed,
            "slurmd_nodes": spec.slurmd_nodes,
            "environment": spec.environment,
            "sanitizer": spec.sanitizer,
        }

    def kill_processes(self, node: str) -> None:
        if self.spec.host_of(node) in self.spec.controllers:
            raise SetupError(f"cannot crash {node}, which shares its host with a controller")
        # Steps are stopped, so that none reports its job's end. A user's processes die in one
        # call, since the kernel continues stopped ones whose parent has gone.
        script = """
            pkill -STOP -x slurmstepd
            for user in alice bob; do setpriv --reuid $user bash -c 'kill -KILL -1'; done
            pkill -KILL -x slurmstepd
            true
        """
        self.run(script, host=node, check=True)

    def start_munge(self, host: str) -> None:
        """Meanwhile the controller unpacks the tools, which all hosts share."""
        argv = ["munged", "--foreground", "--force"]
        munge = Daemon(f"munged-{host}", host, argv, "munge", address=self.layout.munge_socket)
        self.start_daemon(munge, wait=False)
        if host == self.spec.controllers[0]:
            self.unpack(tools.tool_files(self.layout, host) | self.plugins, self.layout.tools)
        self.wait_until_up(munge)

    def install(self, host: str) -> None:
        layout = self.layout
        script = [f"ln -s {layout.tools}/bin/* /usr/local/bin"]
        if self.plugins:
            script.append(f"cp {layout.tools}/plugins/*.so {_PLUGIN_FOLDER}")
        if self.spec.sanitizer == "asan":
            lines = f"Include slurm.conf\nPluginDir={layout.tools}/asan:$(echo {_PLUGIN_FOLDER})"
            script.append(f"mkdir -p {layout.tools}/asan")
            script.append(f'echo "{lines}" > {layout.conf}/{SANITIZED_CONF}')
        self.run(["sh", "-ec", "\n".join(script)], host=host, check=True)


class ImageBackend(abc.ABC):
    """Builds what clusters need, once, and makes them."""

    is_emulated = False

    def __init__(self, progress: Progress) -> None:
        self.progress = progress
        self.lacking = dict.fromkeys(other_releases("24.11"), Lack("Debian 13 has Slurm 24.11"))
        self.image = ""
        self._plugins: dict[bool, dict[str, bytes]] = {}

    @abc.abstractmethod
    def new_cluster(self, spec: ClusterSpec, name: str, keep: bool) -> ImageCluster: ...

    def clusters_at_once(self) -> int:
        return machine.clusters_at_once()

    def prepare(self, spec: ClusterSpec) -> None:
        """Do the slow part now. `cluster` does it too, if need be."""
        if not self.image:
            for name in inventory.remove_abandoned():
                self.progress(f"removed {name}, which an earlier run left")
            self.image = ensure_image(self.progress)
        if spec.select != "stock":
            for asan in {False, spec.sanitizer == "asan"} - self._plugins.keys():
                self._plugins[asan] = ensure_plugins(self.image, self.progress, asan)

    def cluster(self, spec: ClusterSpec, name: str | None = None, keep: bool = False) -> Cluster:
        """A cluster that starts when its `with` block is entered."""
        cluster = self.new_cluster(spec, name or f"run-{os.urandom(4).hex()}", keep)
        self.prepare(spec)
        if name and any(each.name == name for each in inventory.clusters()):
            raise inventory.name_is_taken(name)
        cluster.image = self.image
        if spec.select != "stock":
            cluster.plugins = {f"plugins/{key}": data for key, data in self._plugins[False].items()}
            if spec.sanitizer == "asan":
                cluster.plugins |= {f"asan/{key}": so for key, so in self._plugins[True].items()}
        return cluster
