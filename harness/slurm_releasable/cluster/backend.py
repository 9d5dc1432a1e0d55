"""What callers need of a back end."""

from collections.abc import Mapping
from pathlib import Path
from typing import Protocol

from slurm_releasable.cluster.base import Cluster, Lack, Progress
from slurm_releasable.cluster.spec import ClusterSpec
from slurm_releasable.errors import InputError


class Backend(Protocol):
    @property
    def lacking(self) -> Mapping[str, Lack]:
        """The features that its clusters do not have."""

    def prepare(self, spec: ClusterSpec) -> None:
        """Build what such a cluster needs. Call it before starting clusters from many threads."""

    def cluster(self, spec: ClusterSpec, name: str | None = None, keep: bool = False) -> Cluster:
        """A cluster that starts when its `with` block is entered."""


def choose_backend(
    prefix: Path | None, source: Path | None, progress: Progress = lambda _: None
) -> Backend:
    """The local one for a Slurm of the caller's, else Docker. Only the chosen one is imported."""
    if prefix and source:
        from slurm_releasable.cluster.local.backend import LocalBackend

        return LocalBackend(prefix, source, progress)
    if prefix or source:
        raise InputError("give both --slurm-prefix and --slurm-source, or neither")
    from slurm_releasable.cluster.docker.cluster import DockerBackend

    return DockerBackend(progress)
