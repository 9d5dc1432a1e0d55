"""What a pending job costs the main and the backfill scheduler."""

import statistics
from collections.abc import Iterator

from benchmarks.bench import Bench
from benchmarks.big_controller import BigController, Cycles, big_controller
from benchmarks.figures import Figure, Series, Target
from benchmarks.workloads import WORKLOADS, Queue, Workload, matching
from slurm_releasable.cluster.hosts import side_by_side
from slurm_releasable.errors import SetupError


def _per_job(name: str, turns: list[Cycles], cycle: str, least_depth: int) -> Series:
    if (depth := min(turn[cycle]["depth"] for turn in turns)) < least_depth:
        raise SetupError(f"a {cycle} cycle of {name} tested {depth} jobs, not {least_depth}")
    return Series(name, [turn[cycle]["microseconds"] / turn[cycle]["depth"] for turn in turns])


def _compare(
    bench: Bench, pair: list[BigController], workload: Workload, queue: Queue, saved: bytes
) -> Iterator[Figure]:
    depth = min(bench.sizes.depth, queue.pending)
    depths = {"main": depth, "backfill": max(depth // 5, 1)}
    # partition_job_depth cuts short only the cycle over the whole queue that follows a start.
    scheduler = (
        f"default_queue_depth={depth},partition_job_depth={depth + 2},"
        f"bf_interval=1,bf_max_job_test={depths['backfill']}"
    )
    turns: list[list[Cycles]] = []
    for _ in range(bench.sizes.loads):
        # One container can be several percent slower than the other for as long as it lives.
        pair = pair[::-1]
        pair[0].select, pair[1].select = "releasable", "stock"
        side_by_side(lambda each: each.load(workload, queue, saved, scheduler), pair)
        for _ in range(bench.sizes.turns):
            order = -1 if len(turns) % 2 else 1
            turns.append([each.take_turn(*depths) for each in pair[::order]][::order])
        side_by_side(lambda each: each.check_and_stop(workload, queue), pair)

    ours, stock = ([turn[side] for turn in turns] for side in (0, 1))
    for cycle, least_depth in depths.items():
        cpu = statistics.median(
            mine[cycle]["cpu_per_job"] / theirs[cycle]["cpu_per_job"] for mine, theirs in turns
        )
        yield Figure(
            f"{cycle} cycle per job, {queue.kind}, {workload.name}",
            "us",
            _per_job("plugin", ours, cycle, least_depth),
            _per_job("stock", stock, cycle, least_depth),
            Target("ratio", 1.05),
            paired=True,
            details={"depth": ours[0][cycle]["depth"], "CPU ratio": round(cpu, 3)},
        )


def cycles(bench: Bench) -> Iterator[Figure]:
    sizes = bench.sizes
    chosen = matching(bench.keyword, WORKLOADS)
    accounting = any(workload.needs_database for _, workload in chosen)
    accounts = any(workload.owned for _, workload in chosen)
    with (
        big_controller(bench, accounting, accounts) as one,
        big_controller(bench, accounting, accounts) as other,
    ):
        for kind, workload in chosen:
            bench.progress(f"cycles: {kind}, {workload.name}")
            shape = workload.mixed, workload.owned
            queue = Queue(kind, sizes.nodes, sizes.nodes, sizes.pending, *shape)
            yield from _compare(bench, [one, other], workload, queue, one.save_queue(queue))
