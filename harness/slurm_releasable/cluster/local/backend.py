"""Choose how clusters can run on this machine, and say what they then lack."""

import os
import threading
from pathlib import Path

from slurm_releasable.cluster import machine
from slurm_releasable.cluster.base import (
    MULTI_NODE_SRUN,
    NEED_A_MACHINE,
    Cluster,
    Lack,
    Progress,
    other_releases,
)
from slurm_releasable.cluster.local.installation import find_installation
from slurm_releasable.cluster.local.isolated import IsolatedCluster
from slurm_releasable.cluster.local.plain import PlainCluster, temporary_folder
from slurm_releasable.cluster.local.plugin import ensure_plugins
from slurm_releasable.cluster.local.supervisor.folder import remove_abandoned
from slurm_releasable.cluster.spec import ClusterSpec
from slurm_releasable.errors import InputError, MissingToolError, SetupError

_NEED_NAMESPACES = ("hosts", "cut-off", "backup", "users", "mpi")
_NO_IP = "the command ip is not installed"


class LocalBackend:
    """Runs the Slurm that is installed under `prefix`, and was built from the tree `source`."""

    is_emulated = False

    def __init__(self, prefix: Path, source: Path, progress: Progress = lambda _: None) -> None:
        self.slurm = find_installation(prefix, source)
        self._progress = progress
        self._plugins: dict[bool, dict[str, bytes]] = {}
        self._lock = threading.Lock()
        if not self.slurm.has_plugin("auth_munge"):
            raise InputError("this Slurm was built without MUNGE, which the harness uses", prefix)
        if not self.slurm.program("munged"):
            raise MissingToolError("munged is not on PATH; install MUNGE (no service need run)")
        for folder in remove_abandoned(temporary_folder()):
            progress(f"removed {folder}, which a killed run left")
        self.no_namespaces = self._why_no_namespaces()
        """Why clusters cannot have namespaces here; None if they can."""
        self.lacking = self._find_lacking()

    def clusters_at_once(self) -> int:
        return machine.clusters_at_once()

    def prepare(self, spec: ClusterSpec) -> None:
        """Do the slow part now. `cluster` does it too, if need be."""
        if spec.sanitizer == "valgrind" and not self.slurm.program("valgrind"):
            raise MissingToolError("valgrind is not on PATH")
        if spec.select != "stock":
            with self._lock:
                for asan in {False, spec.sanitizer == "asan"} - self._plugins.keys():
                    self._plugins[asan] = ensure_plugins(self.slurm, self._progress, asan)

    def cluster(self, spec: ClusterSpec, name: str | None = None, keep: bool = False) -> Cluster:
        """A cluster that starts when its `with` block is entered."""
        if keep:
            raise InputError("a local cluster ends with its run; --keep needs Docker")
        self.prepare(spec)
        kind = PlainCluster if self.no_namespaces else IsolatedCluster
        cluster = kind(spec, name or f"run-{os.urandom(4).hex()}", self.slurm)
        if spec.select != "stock":
            cluster.plugins = {f"plugins/{key}": data for key, data in self._plugins[False].items()}
            if spec.sanitizer == "asan":
                cluster.plugins |= {f"asan/{key}": so for key, so in self._plugins[True].items()}
        return cluster

    def _why_no_namespaces(self) -> str | None:
        choice = os.environ.get("RELEASABLE_NAMESPACES", "").lower()
        if choice not in ("", "yes", "no"):
            raise InputError(f"RELEASABLE_NAMESPACES must be yes or no, not {choice!r}")
        cause = "RELEASABLE_NAMESPACES=no" if choice == "no" else self._try_namespaces()
        if cause and choice == "yes":
            raise SetupError(f"RELEASABLE_NAMESPACES=yes, but {cause}")
        return cause

    def _try_namespaces(self) -> str | None:
        if not self.slurm.program("ip"):
            return _NO_IP
        trial = IsolatedCluster(ClusterSpec("NodeName=n1", packed=True), "trial", self.slurm)
        try:
            trial.start_hosts()
            trial.run([trial.layout.python, "-c", ""], user="alice", check=True)
        except SetupError as error:
            return str(error)
        finally:
            trial.destroy()
        return None

    def _find_lacking(self) -> dict[str, Lack]:
        """Of two reasons for one feature, the later is kept: it is the harder to mend."""
        slurm = self.slurm
        lacking = NEED_A_MACHINE | {"debian": Lack("only the Docker back end has Debian's paths")}
        lacking["small-disk"] = Lack("only the Docker back end gives each host a /dev/shm to fill")
        lacking |= dict.fromkeys(
            other_releases(slurm.version), Lack(f"this is Slurm {slurm.version}")
        )
        if not (slurm.program("mpirun") and slurm.program("mpicc")):
            lacking["mpi"] = Lack("mpirun and mpicc are not on PATH", is_installable=True)
        if not (slurm.program("mariadbd") and slurm.program("mariadb-install-db")):
            lacking["accounting"] = Lack("MariaDB's server is not installed", is_installable=True)
        if not slurm.has_plugin("accounting_storage_mysql"):
            lacking["accounting"] = Lack("this Slurm was built without MariaDB")
        if self.no_namespaces:
            lack = Lack(f"no namespaces: {self.no_namespaces}", self.no_namespaces == _NO_IP)
            lacking |= dict.fromkeys(_NEED_NAMESPACES, lack)
            if not slurm.has_multiple_slurmd:
                reason = f"this Slurm was built without --enable-multiple-slurmd; {lack.reason}"
                lacking[MULTI_NODE_SRUN] = Lack(reason, lack.is_installable)
        if os.geteuid():
            lacking["users"] = Lack("not run as root")
        return lacking
