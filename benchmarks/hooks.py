"""Whether hooks that hang slow the controller's answers."""

import statistics
from collections.abc import Iterator

from benchmarks.bench import Bench, output, wait_for
from benchmarks.figures import Figure, Series, Target
from benchmarks.victims import full_cluster, submit_urgent
from slurm_releasable.cluster.base import Cluster
from slurm_releasable.errors import SetupError

_RULES = 'PostSuspend="/usr/bin/sleep 7200" ReleaseTimeout=7200'
_BATCH = 10
_ROUNDS = 5
_TIME_SINFO = f"""\
for _ in {{1..{_BATCH}}}; do
    began=$EPOCHREALTIME
    sinfo > /dev/null || exit
    echo "$began $EPOCHREALTIME"
done
"""


def _hanging(cluster: Cluster) -> int:
    return int(cluster.run(["pgrep", "--count", "--full", "--exact", ".*sleep 7200"]).stdout)


def _sinfo_times(cluster: Cluster) -> Iterator[float]:
    for line in output(cluster, _TIME_SINFO).splitlines():
        began, ended = map(float, line.split())
        yield (ended - began) * 1000


def hooks(bench: Bench) -> Iterator[Figure]:
    count = bench.sizes.hooks
    names = (f"{count} hooks hang", "none")
    tails: tuple[list[float], list[float]] = ([], [])
    with full_cluster(bench, count, _RULES) as stuck, full_cluster(bench, count, _RULES) as calm:
        submit_urgent(stuck, count)
        wait_for("the hooks to start", lambda: _hanging(stuck) == count)
        for _ in range(_ROUNDS):
            times: tuple[list[float], list[float]] = ([], [])
            while len(times[0]) < bench.sizes.sinfo_calls:
                for cluster, own in zip((stuck, calm), times, strict=True):
                    own.extend(_sinfo_times(cluster))
            for tail, own in zip(tails, times, strict=True):
                tail.append(statistics.quantiles(own, n=100, method="inclusive")[-1])
        if _hanging(stuck) != count:
            raise SetupError("the hooks did not hang to the end")
    ours, baseline = map(Series, names, tails)
    measure = "sinfo, 99th percentile"
    yield Figure(measure, "ms", ours, baseline, Target("ratio", 1.2), paired=True)
