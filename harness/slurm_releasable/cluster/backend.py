"""What callers need of a back end."""

from collections.abc import Mapping
from pathlib import Path
from typing import Protocol

from slurm_releasable.cluster.base import Cluster, Lack, Progress
from slurm_releasable.cluster.spec import ClusterSpec
from slurm_releasable.errors import InputError

NAMES = ("docker", "vm")


class Backend(Protocol):
    @property
    def lacking(self) -> Mapping[str, Lack]:
        """The features that its clusters do not have."""

    @property
    def is_emulated(self) -> bool:
        """Whether its clusters' processor is."""

    def clusters_at_once(self) -> int:
        """How many run well side by side on this machine."""

    def prepare(self, spec: ClusterSpec) -> None:
        """Build what such a cluster needs. Call it before starting clusters from many threads."""

    def cluster(self, spec: ClusterSpec, name: str | None = None, keep: bool = False) -> Cluster:
        """A cluster that starts when its `with` block is entered."""


def choose_backend(
    prefix: Path | None,
    source: Path | None,
    progress: Progress = lambda _: None,
    name: str | None = None,
    logs: Path | None = None,
) -> Backend:
    """The local one for a Slurm of the caller's, else the one named, by default Docker.

    Only the chosen one is imported. `logs` is for a virtual machine that does not boot.
    """
    if name and (prefix or source):
        raise InputError(f"--backend {name} runs Debian's Slurm; it cannot go with --slurm-prefix")
    if prefix and source:
        from slurm_releasable.cluster.local.backend import LocalBackend

        return LocalBackend(prefix, source, progress)
    if prefix or source:
        raise InputError("give both --slurm-prefix and --slurm-source, or neither")
    if name == "vm":
        from slurm_releasable.cluster.vm.backend import VmBackend

        return VmBackend(progress, logs)
    from slurm_releasable.cluster.docker.cluster import DockerBackend

    return DockerBackend(progress)
