"""One preemptor and many victims: the time under Slurm's locks, and whether nodes work at once."""

import contextlib
import re
import time
from collections.abc import Iterator

from benchmarks.bench import Bench, count_jobs, output, wait_for
from benchmarks.figures import Figure, Series, Target
from benchmarks.policies import SETTLE_SECONDS, events, policy_spec
from slurm_releasable.cluster.base import Cluster
from slurm_releasable.errors import SetupError

_PER_NODE = 10
_SLOW_RUNS = 3


@contextlib.contextmanager
def full_cluster(bench: Bench, holders: int, rules: str = "", grace: int = 0) -> Iterator[Cluster]:
    """Each holder is a batch job with one token. The last node is left free."""
    nodes = -(-holders // _PER_NODE)
    spec = policy_spec("plugin", f"n[1-{nodes + 1}] CPUs={_PER_NODE}", holders, "", rules, grace)
    with bench.cluster(spec) as cluster:
        submit = f"sbatch -Q -o /dev/null -a 1-{holders} -x n{nodes + 1} -L abaqus:1"
        output(cluster, f"{submit} --wrap 'echo >> started; exec sleep 86400'")
        wait_for(
            "the holders to start",
            lambda: len(cluster.read_file("/shared/started") or "") == holders,
            600,
        )
        time.sleep(SETTLE_SECONDS)
        yield cluster


def submit_urgent(cluster: Cluster, tokens: int) -> None:
    place = f"-p urgent -w {cluster.spec.nodes[-1]}"
    output(cluster, f"sbatch -Q -o /dev/null {place} -L abaqus:{tokens} --wrap true")


def _hand_over(cluster: Cluster, tokens: int) -> float:
    """Until every victim runs again. Gives the milliseconds for which the preemptor was held."""
    past = (cluster.read_file(cluster.event_log) or "").count("\n")
    submit_urgent(cluster, tokens)
    # Polling would compete with the controller for the CPUs.
    follow = f"tail --follow --retry --lines +{past + 1} {cluster.event_log}"
    output(cluster, f"""{follow} | grep --count --max-count {tokens} '"event":"resume"'""", 600)
    wait_for("the urgent job to leave", lambda: not count_jobs(cluster, "-p urgent"))
    return float(events(cluster, "launch")[-1].fields["held_seconds"]) * 1000


def _put_nodes_last(cluster: Cluster) -> None:
    """At a site the controller has a host of its own, and does not wait for the nodes' CPU time."""
    threads = "ps --no-headers -L -o tid -C slurmd,slurmstepd"
    # A thread may end before its turn.
    output(cluster, f"for each in $({threads}); do chrt --idle --pid 0 $each || true; done")
    if set(output(cluster, "ps --no-headers -o class -C slurmd,slurmstepd").split()) != {"IDL"}:
        raise SetupError("the nodes' daemons did not take the scheduling policy SCHED_IDLE")


def _longest_lock(cluster: Cluster, tokens: int) -> tuple[float, int]:
    """Of the worker's turns and the main cycles; and the most CPU time that a turn took."""
    log = cluster.log_path(cluster.daemon("slurmctld"))
    output(cluster, f"sdiag --reset; truncate --size 0 {log}")
    _hand_over(cluster, tokens)
    turns = re.findall(r"held Slurm's locks for (\d+) ms, (\d+) of", cluster.read_file(log) or "")
    cycle = re.search(r"Max cycle:\s+(\d+)", output(cluster, "sdiag"))
    if not turns or not cycle:
        raise SetupError("slurmctld did not report how long it held its locks")
    longest = max(int(cycle[1]) / 1000, *(int(held) for held, _ in turns))
    return longest, max(int(worked) for _, worked in turns)


def victims(bench: Bench) -> Iterator[Figure]:
    count, runs = bench.sizes.victims, bench.sizes.runs
    with full_cluster(bench, count) as cluster:
        output(cluster, "scontrol setdebug debug2")
        crowded = [_longest_lock(cluster, count)[0] for _ in range(min(runs, _SLOW_RUNS))]
        _put_nodes_last(cluster)
        held, worked = zip(*(_longest_lock(cluster, count) for _ in range(runs)), strict=True)
    measure = f"longest hold of Slurm's locks, {count} victims"
    baseline = Series("when the nodes compete for its CPUs", crowded)
    details = {"most CPU ms in a turn": float(max(worked))}
    yield Figure(
        measure, "ms", Series("plugin", held), baseline, Target("worst", 50), details=details
    )

    # Every stop takes a second here. Asking in turn would take as many seconds as there are nodes.
    with full_cluster(bench, count, grace=1) as cluster:
        turns = [
            [_hand_over(cluster, tokens) for tokens in (count, 1)]
            for _ in range(min(runs, _SLOW_RUNS))
        ]
    many = Series(f"{count} victims", [turn[0] for turn in turns])
    one = Series("1 victim", [turn[1] for turn in turns])
    yield Figure("allocation to launch when a stop takes 1 s", "ms", many, one, Target("ratio", 2))
