"""How soon an owner gets its tokens back, and how much of a shared pool two departments use."""

import dataclasses
import math
import time
from collections.abc import Iterator

from benchmarks.bench import Bench, count_jobs, output, wait_for
from benchmarks.figures import Figure, Series, Target
from benchmarks.handover import LONG, SCRIPTS, await_file, run_once
from benchmarks.policies import SETTLE_SECONDS, Policy, clusters, events, now, on_each, policy_spec
from benchmarks.tokens import POOL, close_window, submit_solver, useful_token_seconds
from slurm_releasable.cluster.base import Cluster
from slurm_releasable.cluster.spec import ClusterSpec
from slurm_releasable.errors import SetupError

_DATABASE = """\
AccountingStorageType=accounting_storage/slurmdbd
AccountingStorageEnforce=limits
AccountingStorageTRES=license/abaqus
"""
_SHARES = {"crash": 24, "nvh": 16}
_BUSY = {"crash": (0.0, 0.6), "nvh": (0.4, 1.0)}
"""In which part of the run each department has a queue."""
_JOB_TOKENS, _JOB_SECONDS = 4, 60


def _spec(policy: Policy, cpus: int, pool: int, rules: str = "", *sacctmgr: str) -> ClusterSpec:
    spec = policy_spec(policy, f"n1 CPUs={cpus}", pool, _DATABASE, rules)
    accounts = ("add account crash,nvh", "add user root account=crash,nvh")
    return dataclasses.replace(spec, sacctmgr=(*accounts, *sacctmgr))


def _wait(bench: Bench) -> Iterator[Figure]:
    """Both jobs have cores, so that only the reason for the handover differs."""
    specs = {"owner": _spec("plugin", 8, 10, "Owners=crash:10"), "by rank": _spec("plugin", 8, 10)}
    options = {"owner": "-A crash", "by rank": "-A crash -p urgent"}
    waits: dict[str, list[float]] = {name: [] for name in specs}
    count = bench.sizes.runs
    with clusters(bench, specs) as running:
        for cluster in running.values():
            cluster.write_files(SCRIPTS)
            output(cluster, f"export SBATCH_ACCOUNT=nvh; {LONG}")
            await_file(cluster, "started")
        time.sleep(SETTLE_SECONDS)
        for number in range(count):
            for name, cluster in running.items():
                run = run_once("plugin", cluster, (number + 0.5) / count, options[name])
                waits[name].append(run.start_ms)
        if (causes := {each.cause for each in events(running["owner"], "drain")}) != {"owner"}:
            raise SetupError(f"the owner's victim was suspended with the causes {causes}")
    ours, baseline = (Series(name, samples) for name, samples in waits.items())
    measure = "submit to the first instruction of a job that takes its share back"
    yield Figure(measure, "ms", ours, baseline, Target("ratio", 1.1), paired=True)


def _begin_queue(cluster: Cluster, account: str, seconds: int) -> None:
    jobs = POOL // _JOB_TOKENS * (math.ceil(seconds / _JOB_SECONDS) + 2)
    submit_solver(cluster, _JOB_TOKENS, _JOB_SECONDS, f"-A {account} --array=1-{jobs}")


def _play_day(cluster: Cluster, seconds: int) -> float:
    """The percentage of the pool that worked. One department or both have a queue throughout."""
    _begin_queue(cluster, "crash", seconds)
    wait_for("the first jobs", lambda: count_jobs(cluster, "-t RUNNING"))
    time.sleep(SETTLE_SECONDS)
    start, began = time.monotonic(), now(cluster)

    def sleep_until(fraction: float) -> None:
        time.sleep(max(0, start + fraction * seconds - time.monotonic()))

    sleep_until(_BUSY["nvh"][0])
    _begin_queue(cluster, "nvh", seconds)
    sleep_until(_BUSY["crash"][1])
    output(cluster, "scancel --account=crash --state=PENDING")
    sleep_until(1)
    window = close_window(cluster)
    useful = useful_token_seconds(window.history, began, window.ended)
    return 100 * useful / (POOL * (window.ended - began))


def _departments(bench: Bench) -> Iterator[Figure]:
    seconds = bench.sizes.mixed_seconds
    shares = ",".join(f"{name}:{size}" for name, size in _SHARES.items())
    caps = (f"modify account {name} set GrpTRES=license/abaqus={n}" for name, n in _SHARES.items())
    specs = {
        "Owners": _spec("plugin", 32, POOL, f"Owners={shares}"),
        "stock with GrpTRES": _spec("stock suspend", 32, POOL, "", *caps),
    }
    with clusters(bench, specs) as running:
        used = on_each(running, lambda cluster: _play_day(cluster, seconds))
    ours, baseline = (Series(name, [used[name]]) for name in specs)
    measure = f"tokens that work over {seconds} s, with two departments whose busy hours differ"
    yield Figure(measure, "%", ours, baseline, Target("median", 95, at_least=True))


def owners(bench: Bench) -> Iterator[Figure]:
    parts = {"wait": _wait, "departments": _departments}
    # A keyword that is meant for another part leaves out neither.
    for name in [each for each in parts if bench.keyword.lower() in each] or parts:
        bench.progress(f"owners: {name}")
        yield from parts[name](bench)
