"""How slurmctld's memory grows over many handovers, beside stock's on the same jobs."""

import dataclasses
import struct
import time
from collections.abc import Iterator

from benchmarks.bench import GUEST, Bench, controller_pid, count_jobs, output, wait_for
from benchmarks.figures import Figure, Series, Target
from benchmarks.policies import Policy, clusters, events, on_each, policy_spec
from slurm_releasable.cluster.base import Cluster
from slurm_releasable.cluster.hosts import side_by_side

_NODES = 4
_STAGES = 10
_BATCH = 25
"""Handovers on each node."""
_GAUGE_SECONDS = 0.25


def _borrow_a_batch(cluster: Cluster, times: int) -> None:
    side_by_side(
        lambda node: output(cluster, f"{GUEST}/borrow.sh {node} {times}", timeout=60 + times * 10),
        cluster.spec.nodes,
    )
    wait_for("the ended jobs to be purged", lambda: count_jobs(cluster, "-t all") == _NODES)


def _borrow(cluster: Cluster, times: int) -> None:
    """Slurm purges ended jobs every 10 s. Without batches, the faster side would hold more."""
    for done in range(0, times, _BATCH):
        _borrow_a_batch(cluster, min(_BATCH, times - done))


def _resident_kib(cluster: Cluster) -> int:
    status = output(cluster, f"grep RssAnon /proc/{controller_pid(cluster)}/status")
    return int(status.split()[1])


def _attach_heap_gauge(cluster: Cluster) -> None:
    library = f"{GUEST}/heap_gauge.so"
    output(cluster, f"gcc -O2 -shared -fPIC -o {library} {GUEST}/heap_gauge.c")
    daemon = cluster.daemon("slurmctld")
    environment = {**daemon.environment, "LD_PRELOAD": library}
    cluster.restart_daemon(dataclasses.replace(daemon, environment=environment))
    cluster.wait_until_serving(daemon)


def _heap_kib_at_rest(cluster: Cluster) -> float:
    """The least of several readings, as a request that is being served has memory too."""
    path = f"/tmp/heap.{controller_pid(cluster)}"
    readings: list[int] = []
    for _ in range(4):
        time.sleep(_GAUGE_SECONDS)
        readings += struct.unpack("q", cluster.read_from({path: 0})[path][1])
    return min(readings) / 1024


def _stages(cluster: Cluster, stages: int, times: int) -> tuple[list[int], float]:
    """The memory after each stage, and the growth of the heap in use. One more stage warms up."""
    _attach_heap_gauge(cluster)
    for node in cluster.spec.nodes:
        output(cluster, f"sbatch -Q -o /dev/null -w {node} -L abaqus:1 --wrap 'exec sleep 86400'")
    wait_for("the long jobs to start", lambda: count_jobs(cluster, "-t RUNNING") == _NODES)
    _borrow(cluster, times)
    sizes, warm_heap = [_resident_kib(cluster)], _heap_kib_at_rest(cluster)
    for _ in range(stages):
        _borrow(cluster, times)
        sizes.append(_resident_kib(cluster))
    return sizes, _heap_kib_at_rest(cluster) - warm_heap


def memory(bench: Bench) -> Iterator[Figure]:
    stages = min(_STAGES, -(-bench.sizes.handovers // (_NODES * _BATCH)))
    times = -(-bench.sizes.handovers // (_NODES * stages))
    # Stock gets tokens for both jobs, so that it suspends the same victims, for their cores.
    pools: dict[Policy, int] = {"plugin": _NODES, "stock suspend": 2 * _NODES}
    specs = {
        policy: dataclasses.replace(
            policy_spec(policy, f"n[1-{_NODES}] CPUs=1", pool, "MinJobAge=2"),
            # A thread's own arena, and its cache of freed blocks, would look like growth.
            environment={"MALLOC_ARENA_MAX": "1", "GLIBC_TUNABLES": "glibc.malloc.tcache_count=0"},
        )
        for policy, pool in pools.items()
    }
    with clusters(bench, specs) as running:
        results = on_each(running, lambda cluster: _stages(cluster, stages, times))
        due = (stages + 1) * times * _NODES
        wait_for(f"{due} handovers", lambda: len(events(running["plugin"], "release")) >= due)

    sizes = {name: results[name][0] for name in specs}
    ours, stock = (Series(name, [sizes[name][-1] - sizes[name][0]]) for name in specs)
    details = {
        f"{name} KiB after {stage * times * _NODES}": float(size)
        for name in specs
        for stage, size in enumerate(sizes[name])
        if stage % 2 == 0
    }
    measure = f"slurmctld's growth over {stages * times * _NODES} handovers"
    yield Figure(measure, "KiB", ours, stock, Target("difference", 0), details=details)
    ours, stock = (Series(name, [results[name][1]]) for name in specs)
    yield Figure("growth of its heap in use, at rest", "KiB", ours, stock)
