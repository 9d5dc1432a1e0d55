"""How the plugin's own share of a main cycle grows with the pending jobs and the holders."""

import statistics
import struct
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from benchmarks.bench import GUEST, Bench
from benchmarks.big_controller import BigController, big_controller
from benchmarks.figures import Figure, Series, Target
from benchmarks.workloads import PROTECTED, Queue, matching
from slurm_releasable.errors import SetupError

_STOPWATCH = "/tmp/stopwatch"


class _TimedQueue:
    """A controller whose main cycles test every pending job. Times are the plugin's own, in ms."""

    def __init__(self, bench: Bench, controller: BigController, queue: Queue) -> None:
        self.name = f"{queue.pending} pending and {queue.holders} holders"
        self._controller, self._queue = controller, queue
        self._tests = self._nanoseconds = 0
        bench.progress(f"growth: {queue.kind}, {self.name}")
        scheduler = f"default_queue_depth={queue.pending},bf_interval=-1"
        environment = {"LD_AUDIT": f"{GUEST}/stopwatch.so", "STOPWATCH": _STOPWATCH}
        controller.load(PROTECTED, queue, controller.save_queue(queue), scheduler, environment)
        self.first_cycle = self._lap()

    def cycle(self) -> float:
        self._controller.take_turn("main")
        return self._lap()

    def check_and_stop(self) -> None:
        self._controller.check_and_stop(PROTECTED, self._queue)

    def _lap(self) -> float:
        data = self._controller.cluster.read_from({_STOPWATCH: 0})[_STOPWATCH][1]
        all_tests, stock_tests, all_nanoseconds = struct.unpack("qqq", data)
        tests: int = all_tests - self._tests
        nanoseconds: int = all_nanoseconds - self._nanoseconds
        self._tests, self._nanoseconds = all_tests, all_nanoseconds
        pending = self._queue.pending
        if not stock_tests:
            raise SetupError("the stopwatch does not see the plugin's calls of stock_job_test")
        if tests < pending:
            raise SetupError(f"a cycle asked the plugin {tests} times about {pending} jobs")
        return nanoseconds / 1e6 * pending / tests


def _at_once(full: _TimedQueue, tenth: _TimedQueue) -> tuple[float, float]:
    """One cycle of `full`, and the mean of those that `tenth` runs meanwhile.

    A machine's speed drifts from minute to minute by more than the target's margin.
    """
    with ThreadPoolExecutor(1) as pool:
        long_cycle = pool.submit(full.cycle)
        short_cycles = [tenth.cycle()]
        while not long_cycle.done():
            short_cycles.append(tenth.cycle())
        return long_cycle.result(), statistics.mean(short_cycles)


def _compare(bench: Bench, measure: str, full: _TimedQueue, tenth: _TimedQueue) -> Figure:
    rounds = [_at_once(full, tenth) for _ in range(bench.sizes.full_cycles)]
    tenth.check_and_stop()
    return Figure(
        measure,
        "ms",
        Series(full.name, [each[0] for each in rounds]),
        Series(tenth.name, [each[1] for each in rounds]),
        Target("ratio", 12),
        paired=True,
        details={
            "first cycle": round(full.first_cycle, 1),
            "baseline's first cycle": round(tenth.first_cycle, 1),
        },
    )


def growth(bench: Bench) -> Iterator[Figure]:
    nodes, pending = bench.sizes.nodes, bench.sizes.pending
    chosen = matching(bench.keyword, [PROTECTED])
    with big_controller(bench, False) as one, big_controller(bench, False) as other:
        for kind, _ in chosen:
            full = _TimedQueue(bench, one, Queue(kind, nodes, nodes, pending))
            smaller = {
                "pending jobs": Queue(kind, nodes, nodes, pending // 10),
                "holders": Queue(kind, nodes, nodes // 10, pending),
            }
            figures = [
                _compare(
                    bench,
                    f"our time in a full main cycle, {kind}, ten times the {what}",
                    full,
                    _TimedQueue(bench, other, queue),
                )
                for what, queue in smaller.items()
            ]
            full.check_and_stop()
            yield from figures
