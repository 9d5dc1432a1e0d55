"""Small clusters that differ only in how an urgent job gets its tokens."""

import contextlib
import json
from collections.abc import Callable, Iterator, Mapping
from typing import Any, Literal, TypeVar

from benchmarks.bench import Bench, output
from slurm_releasable.cluster.base import Cluster
from slurm_releasable.cluster.hosts import side_by_side
from slurm_releasable.cluster.spec import ClusterSpec, File
from slurm_releasable.slurm.events import Event, parse_events

Policy = Literal["plugin", "stock suspend", "stock requeue"]
SETTLE_SECONDS = 2.5
"""The plugin takes longer over a victim that it has not yet seen to start."""
Record = dict[str, Any]
"""A line of the stand-ins' history."""
Name = TypeVar("Name")
Result = TypeVar("Result")


def policy_spec(
    policy: Policy, nodes: str, pool: int, settings: str = "", rules: str = "", grace: int = 0
) -> ClusterSpec:
    """`nodes` is what follows NodeName=, and `rules` what follows LicenseName=abaqus."""
    requeues = policy == "stock requeue"
    lines = [
        f"NodeName={nodes}",
        "PartitionName=low Nodes=ALL PriorityTier=1 Default=YES "
        f"PreemptMode={'REQUEUE' if requeues else 'SUSPEND'}",
        "PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF",
        f"Licenses=abaqus:{pool}",
        f"PreemptMode={'REQUEUE' if requeues else 'SUSPEND,GANG'}",
        f"PreemptParameters=suspend_grace_time={grace}{',reclaim_licenses' if requeues else ''}",
        # Slurm's own defaults, where the harness has quicker ones.
        "SchedulerParameters=sched_interval=60,bf_interval=30",
        settings,
    ]
    return ClusterSpec(
        "\n".join(lines),
        {"releasable.conf": File(f"LicenseName=DEFAULT Server=None\nLicenseName=abaqus {rules}\n")},
        select="releasable" if policy == "plugin" else "stock",
        packed=True,
    )


@contextlib.contextmanager
def clusters(bench: Bench, specs: Mapping[Name, ClusterSpec]) -> Iterator[dict[Name, Cluster]]:
    with contextlib.ExitStack() as stack:
        yield {name: stack.enter_context(bench.cluster(spec)) for name, spec in specs.items()}


def on_each(
    running: Mapping[Name, Cluster], work: Callable[[Cluster], Result]
) -> dict[Name, Result]:
    """At the same time."""
    results: dict[Name, Result] = {}
    side_by_side(lambda name: results.update({name: work(running[name])}), running)
    return {name: results[name] for name in running}


def now(cluster: Cluster) -> float:
    return float(output(cluster, "echo $EPOCHREALTIME"))


def stand_in_history(cluster: Cluster) -> list[Record]:
    text = cluster.read_file(f"{cluster.layout.stand_ins}/history.jsonl") or ""
    return [json.loads(line) for line in text.split("\n")[:-1]]


def events(cluster: Cluster, kind: str) -> list[Event]:
    text = cluster.read_file(cluster.event_log) or ""
    whole_lines = text[: text.rfind("\n") + 1]
    return [event for event in parse_events(whole_lines) if event.event == kind]
