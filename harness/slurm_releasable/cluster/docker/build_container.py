"""A lone container of the image, for compiling against its Slurm tree."""

import contextlib
import os
import shutil
import tarfile
import tempfile
from collections.abc import Iterator
from pathlib import Path

from slurm_releasable.cluster import tools
from slurm_releasable.cluster.docker import inventory
from slurm_releasable.cluster.docker.engine import agent_command, api, doing, start_with_agent
from slurm_releasable.cluster.hosts import Hosts
from slurm_releasable.cluster.layout import Layout
from slurm_releasable.cluster.spec import ClusterSpec

FOLDER = "/build"
SLURM_SOURCE = "/usr/src/slurm"


class BuildContainer(Hosts):
    """Commands run in /build, which is a volume and so faster than the container's own files."""

    def __init__(self) -> None:
        super().__init__(ClusterSpec(""), Layout(shared=FOLDER))
        self._id = ""

    def unpack(self, archive: bytes, folder: str = ".") -> None:
        script = 'mkdir -p "$0" && tar -x --no-same-owner -C "$0"'
        self.run(["sh", "-c", script, folder], stdin=archive, check=True)

    def put(self, files: dict[str, bytes], folder: str = ".") -> None:
        self.unpack(tools.archive(files), folder)

    def pack(self, folder: str) -> bytes:
        """A tar of the folder, with times exact enough for make."""
        data = bytearray()
        command = ["tar", "-c", "--format=posix", "-C", folder, "."]
        self.start(command, lambda _, chunk: data.extend(chunk)).status.result()
        return bytes(data)

    def download(self, path: str, target: Path) -> None:
        """Copy out a file that is too large to pass through the agent."""
        with doing(f"copy {path}"), tempfile.TemporaryFile(dir=target.parent) as archive:
            archive.writelines(api().get_archive(self._id, path)[0])
            archive.seek(0)
            with tarfile.open(fileobj=archive) as tar, target.open("wb") as copy:
                source = tar.extractfile(Path(path).name)
                assert source
                shutil.copyfileobj(source, copy, 1 << 20)

    def start_container(self, image: str, name: str, network: bool, **host_config: object) -> None:
        with doing("start a container to build in"):
            container = api().create_container(
                image,
                agent_command(keep=False),
                name=f"releasable-{name}",
                stdin_open=True,
                volumes=[FOLDER],
                labels=inventory.labels(name, keep=False) | {inventory.HOST: "build"},
                host_config=api().create_host_config(
                    network_mode=None if network else "none", log_config={"type": "none"}
                )
                | host_config,
            )
            self._id, host = container["Id"], self.spec.controllers[0]
            self._connections[host] = start_with_agent(self._id, "the build container")


@contextlib.contextmanager
def build_container(
    image: str, network: bool = False, **host_config: object
) -> Iterator[BuildContainer]:
    """`host_config` has further fields of Docker's HostConfig."""
    name = f"build-{os.urandom(4).hex()}"
    container = BuildContainer()
    try:
        container.start_container(image, name, network, **host_config)
        yield container
    finally:
        inventory.remove(name)
        container.disconnect()
