"""What a pending job costs the main and the backfill scheduler, and how our share of it grows."""

import itertools
import statistics
import struct
from collections.abc import Iterator

from benchmarks.bench import GUEST, Bench
from benchmarks.big_controller import BigController, Cycles, big_controller
from benchmarks.figures import Figure, Series, Target
from benchmarks.workloads import PROTECTED, WORKLOADS, Queue, Workload, matching
from slurm_releasable.cluster.hosts import side_by_side
from slurm_releasable.errors import SetupError

_STOPWATCH = "/tmp/stopwatch"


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
            Target("ratio", workload.target),
            paired=True,
            details={"depth": ours[0][cycle]["depth"], "CPU ratio": round(cpu, 3)},
        )


def cycles(bench: Bench) -> Iterator[Figure]:
    sizes = bench.sizes
    chosen = matching(bench.keyword, WORKLOADS)
    accounting = any(workload.limited for _, workload in chosen)
    with big_controller(bench, accounting) as one, big_controller(bench, accounting) as other:
        for kind, workload in chosen:
            bench.progress(f"cycles: {kind}, {workload.name}")
            queue = Queue(kind, sizes.nodes, sizes.nodes, sizes.pending, workload.mixed)
            yield from _compare(bench, [one, other], workload, queue, one.save_queue(queue))


def _read_stopwatch(controller: BigController) -> tuple[int, int]:
    data = controller.cluster.read_from({_STOPWATCH: 0})[_STOPWATCH][1]
    tests, stock_tests, nanoseconds = struct.unpack("qqq", data)
    if not stock_tests:
        raise SetupError("the stopwatch does not see the plugin's calls of stock_job_test")
    return tests, nanoseconds


def _own_time(bench: Bench, controller: BigController, queue: Queue) -> Series:
    """Milliseconds in the plugin's own code, in main cycles that test every pending job."""
    name = f"{queue.pending} pending and {queue.holders} holders"
    bench.progress(f"growth: {queue.kind}, {name}")
    scheduler = f"default_queue_depth={queue.pending},bf_interval=-1"
    environment = {"LD_AUDIT": f"{GUEST}/stopwatch.so", "STOPWATCH": _STOPWATCH}
    controller.load(PROTECTED, queue, controller.save_queue(queue), scheduler, environment)
    readings = [(0, 0), _read_stopwatch(controller)]
    for _ in range(bench.sizes.full_cycles - 1):
        controller.take_turn("main")
        readings.append(_read_stopwatch(controller))
    samples = []
    for before, after in itertools.pairwise(readings):
        tests, nanoseconds = after[0] - before[0], after[1] - before[1]
        if tests < queue.pending:
            raise SetupError(f"a cycle asked the plugin {tests} times about {queue.pending} jobs")
        samples.append(nanoseconds / 1e6 * queue.pending / tests)
    controller.check_and_stop(PROTECTED, queue)
    return Series(name, samples)


def growth(bench: Bench) -> Iterator[Figure]:
    nodes, pending = bench.sizes.nodes, bench.sizes.pending
    chosen = matching(bench.keyword, [PROTECTED])
    with big_controller(bench, accounting=False) as controller:
        for kind, _ in chosen:
            full = _own_time(bench, controller, Queue(kind, nodes, nodes, pending))
            smaller = {
                "pending jobs": Queue(kind, nodes, nodes, pending // 10),
                "holders": Queue(kind, nodes, nodes // 10, pending),
            }
            for what, queue in smaller.items():
                measure = f"our time in a full main cycle, {kind}, ten times the {what}"
                tenth = _own_time(bench, controller, queue)
                yield Figure(measure, "ms", full, tenth, Target("ratio", 12))
