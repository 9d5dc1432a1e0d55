"""How soon the plugin acts on the license server's count, and what it gains by that count."""

import time
from collections.abc import Iterator

from benchmarks.bench import Bench, count_jobs, output, wait_for
from benchmarks.figures import Figure, Series, Target
from benchmarks.handover import await_file
from benchmarks.policies import SETTLE_SECONDS, policy_spec, stand_in_history
from benchmarks.server_day import server_day
from slurm_releasable.cluster.base import Cluster
from slurm_releasable.errors import SetupError

_QUERY = """
    export RELEASABLE_SERVER=27000@ctl RELEASABLE_FEATURES=abaqus RELEASABLE_STATUS_PROGRAM=
    echo $EPOCHREALTIME && releasable license-server --for-plugin > /dev/null && echo $EPOCHREALTIME
"""
_SUBMIT = "sbatch --parsable --output=/dev/null --licenses=abaqus:10"
_URGENT = "--partition=urgent --wrap='date +%s.%N > launched'"
_LEAST_DELAY_SECONDS = 1.5


def _launch_once(cluster: Cluster, delay: float) -> float:
    """Milliseconds from the server's checkin, which comes that long after the victim's stop."""
    solver = f"exec solver --tokens abaqus:10 --delay {delay:.3f}"
    victim = int(output(cluster, f"rm -f launched; {_SUBMIT} --wrap='{solver}'"))

    def times(event: str) -> list[float]:
        history = stand_in_history(cluster)
        return [
            each["time"] for each in history if (each["event"], each.get("job")) == (event, victim)
        ]

    wait_for("the victim's checkout", lambda: times("checkout"))
    time.sleep(SETTLE_SECONDS)
    output(cluster, f"{_SUBMIT} {_URGENT}")
    launched = float(await_file(cluster, "launched")[0])
    if not (freed := times("checkin")) or freed[0] > launched:
        raise SetupError("the urgent job was launched before the server had the tokens back")
    wait_for("the victim to resume", lambda: len(times("progress")) and count_jobs(cluster) == 1)
    cluster.run(f"touch {cluster.layout.stand_ins}/finish-{victim}", check=True)
    wait_for("the victim to end", lambda: not count_jobs(cluster))
    return (launched - freed[0]) * 1000


def _launch(bench: Bench) -> Iterator[Figure]:
    count = max(bench.sizes.runs * 2 // 3, 1)
    waits, queries = [], []
    with bench.cluster(policy_spec("plugin", "n1 CPUs=4", 10, rules="Server=27000@ctl")) as cluster:
        for number in range(count):
            # The checkins fall evenly over the time between two of the plugin's queries.
            waits.append(_launch_once(cluster, _LEAST_DELAY_SECONDS + 2 * number / count))
            began, ended = map(float, output(cluster, _QUERY).split())
            queries.append((ended - began) * 1000)
    allowed = Series("1 s and one query", [1000 + each for each in queries])
    yield Figure(
        "the server has the tokens back, to the urgent job's first instruction",
        "ms",
        Series("plugin", waits),
        allowed,
        Target("ratio", 1),
        paired=True,
        details={"longest": round(max(waits)), "one query": round(allowed.median - 1000)},
    )


def license_server(bench: Bench) -> Iterator[Figure]:
    parts = {"launch": _launch, "day": server_day}
    # A keyword that is meant for another part leaves out neither.
    for name in [each for each in parts if bench.keyword.lower() in each] or parts:
        bench.progress(f"server: {name}")
        yield from parts[name](bench)
