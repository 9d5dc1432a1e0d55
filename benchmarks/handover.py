"""How soon an urgent job runs, and how soon its victim runs again."""

import time
from collections.abc import Iterator
from dataclasses import dataclass

from benchmarks.bench import Bench, count_jobs, output, wait_for
from benchmarks.figures import Figure, Series, Target
from benchmarks.policies import SETTLE_SECONDS, Policy, clusters, events, policy_spec
from slurm_releasable.cluster.base import Cluster
from slurm_releasable.cluster.spec import File
from slurm_releasable.errors import SetupError

_SCRIPTS = {
    "/shared/long": File("""#!/bin/bash
trap 'echo $EPOCHREALTIME > resumed' CONT
echo $$ > started
while :; do sleep 3600 & wait; done
"""),
    "/shared/urgent": File("""#!/bin/bash
first=$EPOCHREALTIME
sleep 0.15
victim=$(cut -d' ' -f3 "/proc/$(< started)/stat" 2> /dev/null)
echo "$first ${victim:-gone} $EPOCHREALTIME" > ended
"""),
    # Slurm looks at new batch jobs on the whole second, so the fraction decides most of the wait.
    "/shared/submit-at": File("""#!/bin/bash
rm -f ended resumed
sleep "$(printf '0.%06d' $(((1000000 + $1 - 10#${EPOCHREALTIME#*.}) % 1000000)))"
echo $EPOCHREALTIME
sbatch --quiet --output=/dev/null --partition=urgent --ntasks=4 --licenses=abaqus:10 urgent
"""),
}
_LONG = "rm -f started; sbatch --quiet --output=/dev/null --ntasks=4 --licenses=abaqus:10 long"


@dataclass(frozen=True)
class _Run:
    start_ms: float
    resume_ms: float


def _await_file(cluster: Cluster, name: str) -> list[str]:
    path = f"/shared/{name}"
    wait_for(f"a job to write {path}", lambda: cluster.read_file(path))
    return (cluster.read_file(path) or "").split()


def _run_once(policy: Policy, cluster: Cluster, fraction: float) -> _Run:
    _await_file(cluster, "started")
    submitted = float(output(cluster, f"./submit-at {int(fraction * 1e6)}"))
    first, victim, last = _await_file(cluster, "ended")
    start_ms = (float(first) - submitted) * 1000
    if victim != {"stock requeue": "gone", "plugin": "T"}.get(policy, victim):
        raise SetupError(f"{policy}: the urgent job found its victim's process in state {victim}")
    if policy == "stock requeue":
        output(cluster, f"scancel --partition=low; {_LONG}")
        return _Run(start_ms, 0)
    resumed = float(_await_file(cluster, "resumed")[0])
    wait_for("the urgent job to leave", lambda: count_jobs(cluster) == 1)
    return _Run(start_ms, (resumed - float(last)) * 1000)


def handover(bench: Bench) -> Iterator[Figure]:
    count = bench.sizes.runs
    # Stock suspend gets tokens for both jobs, so that it preempts for cores.
    pools: dict[Policy, int] = {"plugin": 10, "stock requeue": 10, "stock suspend": 20}
    specs = {policy: policy_spec(policy, "n1 CPUs=4", pool) for policy, pool in pools.items()}
    runs: dict[Policy, list[_Run]] = {policy: [] for policy in specs}
    with clusters(bench, specs) as running:
        for cluster in running.values():
            cluster.write_files(_SCRIPTS)
            output(cluster, _LONG)
        for cluster in running.values():
            _await_file(cluster, "started")
        time.sleep(SETTLE_SECONDS)
        for number in range(count):
            for policy, cluster in running.items():
                runs[policy].append(_run_once(policy, cluster, (number + 0.5) / count))
        ours = running["plugin"]
        wait_for("the event log", lambda: len(events(ours, "launch")) == count)
        held = [float(each.fields["held_seconds"]) * 1000 for each in events(ours, "launch")]

    starts = {name: Series(name, [run.start_ms for run in each]) for name, each in runs.items()}
    resumes = {name: Series(name, [run.resume_ms for run in each]) for name, each in runs.items()}
    measure = "submit to the urgent job's first instruction"
    yield Figure(
        measure, "ms", starts["plugin"], starts["stock requeue"], Target("ratio", 1), paired=True
    )
    yield Figure("allocation to launch", "ms", Series("plugin", held), None, Target("worst", 100))
    measure = "urgent job's end to the victim's progress"
    yield Figure(measure, "ms", resumes["plugin"], resumes["stock suspend"], Target("ratio", 1.1))
