"""The share of a pool that does work which is kept, with a steady stream of urgent jobs."""

import itertools
import math
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from benchmarks.bench import Bench, count_jobs, output, wait_for
from benchmarks.figures import Figure, Series, Target
from benchmarks.policies import (
    Policy,
    Record,
    clusters,
    now,
    on_each,
    policy_spec,
    stand_in_history,
)
from slurm_releasable.cluster.base import Cluster

POOL = 40
_URGENT_SECONDS, _URGENT_EVERY = 10, 30
_FILLER_TOKENS, _FILLER_SECONDS = 3, 600
_POLICIES: tuple[Policy, ...] = ("plugin", "stock suspend", "stock requeue")


@dataclass(frozen=True)
class _Workload:
    name: str
    long_tokens: tuple[int, ...]
    """In turn. One of each fills the pool."""
    long_seconds: int
    urgent_tokens: tuple[int, ...]
    has_fillers: bool = False
    """One follows each urgent job, and has the long jobs' rank."""
    target: Target | None = None


_EVEN = _Workload("even sizes", (5,) * 8, 60, (10,), target=Target("median", 95, at_least=True))
_MIXED = _Workload("mixed sizes and long fillers", (20, 10, 6, 4), 45, (1, 12, 5, 22, 2, 8), True)


@dataclass(frozen=True)
class Window:
    ended: float
    history: list[Record]


def useful_token_seconds(history: Iterable[Record], began: float, ended: float) -> float:
    """Work in the window, by runs that were not killed: they finished, or went on after it."""
    runs: dict[str, list[Record]] = {}
    for record in history:
        if "run" in record:
            runs.setdefault(record["run"], []).append(record)
    total = 0.0
    for records in runs.values():
        if records[-1]["event"] == "finish" or records[-1]["time"] > ended:
            before, by_the_end = (
                max((each["work"] for each in records if each["time"] <= moment), default=0.0)
                for moment in (began, ended)
            )
            total += (by_the_end - before) * sum(records[0]["tokens"].values())
    return total


def longest_suspension(history: Iterable[Record], ended: float) -> float:
    """From a solver's SIGTSTP to its SIGCONT, or to the window's end."""
    stopped: dict[str, float] = {}
    lengths = [0.0]
    for record in history:
        if record["event"] == "signal" and record["time"] <= ended:
            if record["name"] == "SIGTSTP":
                stopped.setdefault(record["run"], record["time"])
            elif record["run"] in stopped:
                lengths.append(record["time"] - stopped.pop(record["run"]))
    return max(lengths + [ended - since for since in stopped.values()])


def _urgent_waits(window: Window, submits: dict[int, float]) -> list[float]:
    """A job that never started has waited until the end."""
    starts = {each["job"]: each["time"] for each in window.history if each["event"] == "start"}
    return [starts.get(job, window.ended) - submit for job, submit in submits.items()]


def submit_solver(cluster: Cluster, tokens: int, seconds: int, options: str = "") -> int:
    solver = f"exec solver --work {seconds} --tokens abaqus:{tokens}"
    options += f" --parsable -o /dev/null -L abaqus:{tokens}"
    return int(output(cluster, f"sbatch {options} --wrap '{solver}'"))


def _fill_queue(cluster: Cluster, workload: _Workload, seconds: int) -> None:
    queue = workload.long_tokens * (math.ceil(seconds / workload.long_seconds) + 3)
    for size, alike in itertools.groupby(queue):
        submit_solver(cluster, size, workload.long_seconds, f"--array=1-{len(list(alike))}")


def close_window(cluster: Cluster) -> Window:
    """Every solver that lives gets a record after the window's end. A stopped one cannot write."""
    ended = now(cluster)
    output(cluster, "scontrol update PartitionName=low State=DOWN")
    output(cluster, "scancel --partition=urgent --state=PENDING")
    suspended = set(map(int, output(cluster, "squeue -ho %A -t SUSPENDED").split()))
    time.sleep(2)
    history = stand_in_history(cluster)
    latest = {each["job"]: each for each in history if "run" in each and each["job"] in suspended}
    alive = [each | {"event": "suspended", "time": ended + 1} for each in latest.values()]
    return Window(ended, history + alive)


def _play(bench: Bench, workload: _Workload, seconds: int) -> Iterator[Figure]:
    moments = range(min(_URGENT_EVERY, seconds) // 2, seconds, _URGENT_EVERY)
    specs = {policy: policy_spec(policy, "n1 CPUs=32", POOL) for policy in _POLICIES}
    urgent: dict[Policy, dict[int, float]] = {policy: {} for policy in _POLICIES}
    fillers: dict[Policy, set[int]] = {policy: set() for policy in _POLICIES}
    with clusters(bench, specs) as running:
        on_each(running, lambda each: _fill_queue(each, workload, seconds))
        at_once = len(workload.long_tokens)
        wait_for(
            "the pool to fill",
            lambda: all(count_jobs(each, "-t RUNNING") == at_once for each in running.values()),
        )
        start = time.monotonic()
        began = {name: now(cluster) for name, cluster in running.items()}
        for moment, size in zip(moments, itertools.cycle(workload.urgent_tokens)):
            time.sleep(max(0, start + moment - time.monotonic()))
            for name, cluster in running.items():
                job = submit_solver(cluster, size, _URGENT_SECONDS, "-p urgent")
                urgent[name][job] = began[name] + moment
                if workload.has_fillers:
                    fillers[name].add(submit_solver(cluster, _FILLER_TOKENS, _FILLER_SECONDS))
        time.sleep(max(0, start + seconds - time.monotonic()))
        windows = on_each(running, close_window)

    def compared(measure: str, unit: str, samples: Callable[[Policy], list[float]]) -> list[Figure]:
        ours, *rivals = (Series(policy, samples(policy)) for policy in _POLICIES)
        target = workload.target if unit == "%" else None
        return [
            Figure(f"{measure}, {workload.name}, beside {rival.name}", unit, ours, rival, target)
            for rival in rivals
        ]

    def share(name: Policy) -> list[float]:
        window = windows[name]
        useful = useful_token_seconds(window.history, began[name], window.ended)
        return [100 * useful / (POOL * (window.ended - began[name]))]

    yield from compared(f"tokens doing useful work over {seconds} s", "%", share)
    yield from compared("urgent jobs' wait", "s", lambda n: _urgent_waits(windows[n], urgent[n]))
    # Under the other policies no job is suspended, as there are cores for all.
    ours = windows["plugin"]
    for kind in ("long job", "filler")[: 1 + workload.has_fillers]:
        own = (r for r in ours.history if (r.get("job") in fillers["plugin"]) == (kind == "filler"))
        longest = Series("plugin", [longest_suspension(own, ours.ended)])
        yield Figure(f"longest suspension of a {kind}, {workload.name}", "s", longest)


def tokens(bench: Bench) -> Iterator[Figure]:
    lengths = {_EVEN: bench.sizes.token_seconds, _MIXED: bench.sizes.mixed_seconds}
    # A keyword that is meant for another part leaves out neither.
    for workload in [each for each in lengths if bench.keyword.lower() in each.name] or lengths:
        bench.progress(f"tokens: {workload.name}")
        yield from _play(bench, workload, lengths[workload])
