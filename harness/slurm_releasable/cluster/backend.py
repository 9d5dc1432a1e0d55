"""What callers need of a back end."""

from pathlib import Path
from typing import Protocol

from slurm_releasable.cluster.base import Cluster, Progress
from slurm_releasable.cluster.spec import ClusterSpec
from slurm_releasable.errors import InputError


class Backend(Protocol):
    @property
    def features(self) -> frozenset[str]:
        """Those of `base.FEATURES` that its clusters have."""

    def why_not(self, feature: str) -> str:
        """Why its clusters lack that feature."""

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
