"""The share of a pool that does work which is kept, with a steady stream of urgent jobs."""

import json
import math
import time
from collections.abc import Iterable, Iterator
from typing import Any

from benchmarks.bench import Bench, count_jobs, output, wait_for
from benchmarks.figures import Figure, Series, Target
from benchmarks.policies import Policy, clusters, on_each, policy_spec
from slurm_releasable.cluster.base import Cluster

POOL = 40
_LONG_TOKENS, _LONG_SECONDS = 5, 60
_URGENT_TOKENS, _URGENT_SECONDS, _URGENT_EVERY = 10, 10, 30
_POLICIES: tuple[Policy, ...] = ("plugin", "stock suspend", "stock requeue")

Record = dict[str, Any]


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


def _urgent_waits(history: list[Record], submits: list[float], ended: float) -> list[float]:
    """A job that never started has waited until the end."""
    starts = [
        record["time"]
        for record in history
        if record["event"] == "start" and record.get("tokens") == {"abaqus": _URGENT_TOKENS}
    ]
    starts += [ended] * len(submits)
    return [start - submit for start, submit in zip(starts, submits, strict=False)]


def _submit(cluster: Cluster, options: str, tokens: int, seconds: int) -> None:
    solver = f"exec solver --work {seconds} --tokens abaqus:{tokens}"
    output(cluster, f"sbatch -Q -o /dev/null {options} -L abaqus:{tokens} --wrap '{solver}'")


def _history(cluster: Cluster) -> list[Record]:
    text = cluster.read_file(f"{cluster.layout.stand_ins}/history.jsonl") or ""
    return [json.loads(line) for line in text.split("\n")[:-1]]


def _close_window(cluster: Cluster) -> tuple[float, list[Record]]:
    """Makes every solver that lives, a stopped one too, write a record after the window's end."""
    ended = float(output(cluster, "echo $EPOCHREALTIME"))
    output(cluster, "scontrol update PartitionName=low State=DOWN")
    output(cluster, "scancel --partition=urgent --state=PENDING")
    wait_for("the victims to resume", lambda: not count_jobs(cluster, "-t SUSPENDED,COMPLETING"))
    time.sleep(2)
    return ended, _history(cluster)


def tokens(bench: Bench) -> Iterator[Figure]:
    seconds = bench.sizes.token_seconds
    moments = range(min(_URGENT_EVERY, seconds) // 2, seconds, _URGENT_EVERY)
    at_once = POOL // _LONG_TOKENS
    specs = {policy: policy_spec(policy, "n1 CPUs=16", POOL) for policy in _POLICIES}
    with clusters(bench, specs) as running:
        for cluster in running.values():
            queue = at_once * (math.ceil(seconds / _LONG_SECONDS) + 3)
            _submit(cluster, f"--array=1-{queue}", _LONG_TOKENS, _LONG_SECONDS)
        wait_for(
            "the pool to fill",
            lambda: all(count_jobs(each, "-t RUNNING") == at_once for each in running.values()),
        )
        start = time.monotonic()
        began = {name: float(output(running[name], "echo $EPOCHREALTIME")) for name in running}
        for moment in moments:
            time.sleep(max(0, start + moment - time.monotonic()))
            for cluster in running.values():
                _submit(cluster, "--partition=urgent", _URGENT_TOKENS, _URGENT_SECONDS)
        time.sleep(max(0, start + seconds - time.monotonic()))
        windows = on_each(running, _close_window)

    shares, waits = {}, {}
    for name, (ended, history) in windows.items():
        useful = useful_token_seconds(history, began[name], ended)
        shares[name] = Series(name, [100 * useful / (POOL * (ended - began[name]))])
        submits = [began[name] + moment for moment in moments]
        waits[name] = Series(name, _urgent_waits(history, submits, ended))
    target = Target("median", 95, at_least=True)
    for rival in _POLICIES[1:]:
        measure = f"tokens doing useful work over {seconds} s, beside {rival}"
        yield Figure(measure, "%", shares["plugin"], shares[rival], target)
        yield Figure(f"urgent jobs' wait there, beside {rival}", "s", waits["plugin"], waits[rival])
