"""What the proctrack wrapper costs a job that has no tokens, beside the plain tracker."""

from collections.abc import Iterator

from benchmarks.bench import Bench, output, wait_for
from benchmarks.figures import Figure, Series, Target
from benchmarks.policies import clusters, policy_spec
from slurm_releasable.cluster.base import Cluster

_TRACKERS = {"wrapper": "proctrack/linuxproc_releasable", "plain tracker": "proctrack/linuxproc"}
_HOOKS = "PreSuspend=/bin/true PostResume=/bin/true"
_TARGET = Target("ratio", 1.05)
_DEFAULT_GRACE = 2
_LAUNCHES_PER_RUN = 10
_LAUNCH = "echo $EPOCHREALTIME; srun bash -c 'echo $EPOCHREALTIME'"
# It ignores SIGTSTP, so only the end of the suspend stops it.
_JOB = "sbatch --quiet --output=/dev/null --wrap 'trap \"\" TSTP; echo $$ > pid; exec sleep 3600'"
_SUSPEND = """\
stat=/proc/$(< pid)/stat job=$(squeue --noheader --format=%i)
exec 3<> <(:)
await() { until read -r _ _ is _ < "$stat"; [ $is = "$1" ]; do read -rt 0.0005 -u 3 || :; done; }
echo $EPOCHREALTIME
scontrol suspend "$job" || exit
await T
echo $EPOCHREALTIME
scontrol resume "$job" && await S
"""


def _milliseconds(cluster: Cluster, script: str) -> float:
    began, ended = map(float, output(cluster, script).split())
    return (ended - began) * 1000


def _in_turns(running: dict[str, Cluster], script: str, count: int) -> tuple[Series, Series]:
    times: dict[str, list[float]] = {name: [] for name in running}
    for turn in range(count):
        for name in sorted(running, reverse=bool(turn % 2)):
            times[name].append(_milliseconds(running[name], script))
    ours, baseline = (Series(name, times[name]) for name in _TRACKERS)
    return ours, baseline


def _with_grace(bench: Bench, grace: int) -> Iterator[Figure]:
    specs = {
        name: policy_spec("plugin", "n1 CPUs=4", 10, f"ProctrackType={tracker}", _HOOKS, grace)
        for name, tracker in _TRACKERS.items()
    }
    with clusters(bench, specs) as running:
        if grace:
            launches = _in_turns(running, _LAUNCH, bench.sizes.runs * _LAUNCHES_PER_RUN)
            yield Figure("srun to the job's first instruction", "ms", *launches, _TARGET, True)
        for cluster in running.values():
            output(cluster, _JOB)
        wait_for("the jobs", lambda: all(c.read_file("/shared/pid") for c in running.values()))
        suspends = _in_turns(running, _SUSPEND, bench.sizes.runs)
    measure = f"scontrol suspend to the stop, with suspend_grace_time={grace}"
    yield Figure(measure, "ms", *suspends, _TARGET if grace else None, paired=True)


def wrapper(bench: Bench) -> Iterator[Figure]:
    yield from _with_grace(bench, _DEFAULT_GRACE)
    yield from _with_grace(bench, 0)
