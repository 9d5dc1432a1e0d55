"""What every part shares: the back end, the sizes, and ways to drive a cluster."""

import contextlib
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from slurm_releasable.cluster.base import Cluster, Progress
from slurm_releasable.cluster.docker.cluster import DockerBackend
from slurm_releasable.cluster.spec import ClusterSpec
from slurm_releasable.errors import SetupError

GUEST = "/opt/releasable/benchmarks"


@dataclass(frozen=True)
class Sizes:
    nodes: int = 1000
    """There are as many running holders."""
    pending: int = 10_000
    depth: int = 100
    """Jobs that a main cycle tests. A backfill cycle tries a fifth as many."""
    turns: int = 8
    full_cycles: int = 7
    runs: int = 30
    victims: int = 100
    hooks: int = 50
    sinfo_calls: int = 1000
    handovers: int = 5000
    token_seconds: int = 300
    starts: int = 10
    edits: int = 3
    loads: int = 12
    """Starts of each controller, with `turns` turns each. Fewer cannot resolve 5%."""
    mixed_seconds: int = 180


QUICK = Sizes(20, 100, 50, 1, 1, 1, 4, 2, 20, 16, 6, 1, 1, 1, 12)


@dataclass(frozen=True)
class Bench:
    backend: DockerBackend
    sizes: Sizes
    progress: Progress
    keyword: str = ""
    """Only the workloads whose name has this text."""

    @contextlib.contextmanager
    def cluster(self, spec: ClusterSpec) -> Iterator[Cluster]:
        """With the programs of guest/ in GUEST on the controller."""
        programs = Path(__file__).with_name("guest").glob("*.*")
        with self.backend.cluster(spec) as cluster:
            cluster.run(["mkdir", GUEST], check=True)
            cluster.unpack({path.name: path.read_bytes() for path in programs}, GUEST)
            yield cluster


def output(cluster: Cluster, command: str, timeout: float = 120) -> str:
    return cluster.run(command, check=True, timeout=timeout).stdout.strip()


def wait_for(what: str, is_so: Callable[[], object], seconds: float = 120) -> None:
    deadline = time.monotonic() + seconds
    while not is_so():
        if time.monotonic() > deadline:
            raise SetupError(f"waited {seconds:.0f} s for {what}")
        time.sleep(0.05)


def count_jobs(cluster: Cluster, options: str = "") -> int:
    return len(output(cluster, f"squeue --noheader --format=%i {options}").split())


def controller_pid(cluster: Cluster) -> int:
    daemon = cluster.daemon("slurmctld")
    if (pid := cluster.daemon_state(daemon)[0]) is None:
        raise SetupError(cluster.describe_failure(daemon))
    return pid
