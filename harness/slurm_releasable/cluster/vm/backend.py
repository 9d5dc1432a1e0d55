"""Make clusters in virtual machines."""

import threading
from pathlib import Path

from slurm_releasable.cluster import machine
from slurm_releasable.cluster.base import Cluster, Progress
from slurm_releasable.cluster.docker.image_cluster import ImageBackend, ImageCluster
from slurm_releasable.cluster.spec import ClusterSpec
from slurm_releasable.cluster.vm import inventory
from slurm_releasable.cluster.vm.cluster import VmCluster
from slurm_releasable.cluster.vm.disk import ensure_disk
from slurm_releasable.cluster.vm.pool import Pool
from slurm_releasable.cluster.vm.qemu import find_qemu


class VmBackend(ImageBackend):
    def __init__(self, progress: Progress = lambda _: None, logs: Path | None = None) -> None:
        """The console log of a guest that does not boot goes under `logs`."""
        super().__init__(progress)
        self.qemu = find_qemu()
        self.is_emulated = not self.qemu.has_kvm
        self._logs = logs or Path("releasable-logs")
        self._pools: dict[tuple[str, ...], Pool] = {}
        self._lock = threading.Lock()

    def clusters_at_once(self) -> int:
        """An emulated cluster keeps a core busy."""
        return max(1, min(machine.cores(), self.qemu.machines_that_fit()))

    def prepare(self, spec: ClusterSpec) -> None:
        with self._lock:
            if not self._pools:
                self.qemu.check_memory()
                inventory.remove_abandoned()
            super().prepare(spec)
            if spec.packages not in self._pools:
                guest = ensure_disk(self.image, spec.packages, self.progress)
                pool = Pool(self.qemu, guest, self._logs)
                self.progress("booting a virtual machine")
                pool.warm_up()
                self._pools[spec.packages] = pool

    def new_cluster(self, spec: ClusterSpec, name: str, keep: bool) -> ImageCluster:
        return VmCluster(spec, name, keep)

    def cluster(self, spec: ClusterSpec, name: str | None = None, keep: bool = False) -> Cluster:
        cluster = super().cluster(spec, name, keep)
        assert isinstance(cluster, VmCluster)
        cluster.pool, cluster.is_emulated = self._pools[spec.packages], self.is_emulated
        return cluster

    def close(self) -> None:
        """End the machines that wait for a cluster. The end of this process does so too."""
        for pool in self._pools.values():
            pool.close()
