"""How soon an urgent job runs, and how soon its victim runs again."""

import itertools
import time
from collections.abc import Iterator
from dataclasses import dataclass

from benchmarks.bench import Bench, count_jobs, output, wait_for
from benchmarks.figures import Figure, Series, Target
from benchmarks.policies import SETTLE_SECONDS, Policy, clusters, events, policy_spec
from slurm_releasable.cluster.base import Cluster
from slurm_releasable.cluster.spec import File
from slurm_releasable.errors import SetupError

SCRIPTS = {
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
sbatch --quiet --output=/dev/null --ntasks=4 --licenses=abaqus:10 "${@:2}" urgent
"""),
}
# The filler is pending at first, and later suspended, until a handover leaves it a surplus.
_LENDING_SCRIPTS = {
    "/shared/filler": File("""#!/bin/bash
trap 'echo $$ > borrowing' CONT
echo $$ > borrowing
while :; do sleep 3600 & wait; done
"""),
    "/shared/small": File("""#!/bin/bash
until [ -s borrowing ]; do sleep 0.05; done
sleep "$1"
victim=$(cut -d' ' -f3 "/proc/$(< started)/stat")
borrower=$(cut -d' ' -f3 "/proc/$(< borrowing)/stat")
echo "$victim $borrower $EPOCHREALTIME" > ended
"""),
}
_FILLER = "sbatch --quiet --output=/dev/null --licenses=abaqus:2 filler"
_SMALL = "sbatch --quiet --output=/dev/null --partition=urgent --licenses=abaqus:1 small"
_BORROWING_SECONDS = 0.3
LONG = "rm -f started; sbatch --quiet --output=/dev/null --ntasks=4 --licenses=abaqus:10 long"


@dataclass(frozen=True)
class Run:
    start_ms: float
    resume_ms: float


def await_file(cluster: Cluster, name: str) -> list[str]:
    path = f"/shared/{name}"
    wait_for(f"a job to write {path}", lambda: cluster.read_file(path))
    return (cluster.read_file(path) or "").split()


def run_once(policy: Policy, cluster: Cluster, fraction: float, options: str = "-p urgent") -> Run:
    await_file(cluster, "started")
    submitted = float(output(cluster, f"./submit-at {int(fraction * 1e6)} {options}"))
    first, victim, last = await_file(cluster, "ended")
    start_ms = (float(first) - submitted) * 1000
    if victim != {"stock requeue": "gone", "plugin": "T"}.get(policy, victim):
        raise SetupError(f"{policy}: the urgent job found its victim's process in state {victim}")
    if policy == "stock requeue":
        output(cluster, f"scancel --partition=low; {LONG}")
        return Run(start_ms, 0)
    resumed = float(await_file(cluster, "resumed")[0])
    wait_for("the urgent job to leave", lambda: count_jobs(cluster) == 1)
    return Run(start_ms, (resumed - float(last)) * 1000)


def _start_on_new_victim(policy: Policy, cluster: Cluster, fraction: float) -> float:
    """The urgent job comes within a second of its victim's first instruction."""
    output(cluster, "scancel --partition=low")
    wait_for("the last victim to leave", lambda: not count_jobs(cluster))
    output(cluster, LONG)
    return run_once(policy, cluster, fraction).start_ms


def _take_back_once(cluster: Cluster, is_first: bool) -> float:
    """Milliseconds from the urgent job's end to the victim's progress."""
    runs_for = SETTLE_SECONDS if is_first else _BORROWING_SECONDS
    output(cluster, f"rm -f ended resumed borrowing; {_SMALL} {runs_for}")
    victim, borrower, last = await_file(cluster, "ended")
    if victim != "T" or borrower == "T":
        raise SetupError(f"the victim's process was in state {victim}, the borrower's {borrower}")
    resumed = float(await_file(cluster, "resumed")[0])
    wait_for("the urgent job to leave", lambda: count_jobs(cluster) == 2)
    if count_jobs(cluster, "--states=SUSPENDED --name=filler") != 1:
        raise SetupError("the victim resumed, and its borrower is not suspended")
    return (resumed - float(last)) * 1000


def handover(bench: Bench) -> Iterator[Figure]:
    count = bench.sizes.runs
    # Stock suspend gets tokens for both jobs, so that it preempts for cores.
    pools: dict[Policy, int] = {"plugin": 10, "stock requeue": 10, "stock suspend": 20}
    specs = {policy: policy_spec(policy, "n1 CPUs=4", pool) for policy, pool in pools.items()}
    runs: dict[Policy, list[Run]] = {policy: [] for policy in specs}
    taken_back: list[float] = []
    # It has cores for the victim, the urgent job and the filler at once.
    roomy = policy_spec("plugin", "n1 CPUs=6", 10)
    with clusters(bench, specs) as running, bench.cluster(roomy) as lending:
        for cluster in (*running.values(), lending):
            cluster.write_files(SCRIPTS | _LENDING_SCRIPTS)
            output(cluster, LONG)
        for cluster in (*running.values(), lending):
            await_file(cluster, "started")
        output(lending, _FILLER)
        time.sleep(SETTLE_SECONDS)
        for number in range(count):
            for policy, cluster in running.items():
                runs[policy].append(run_once(policy, cluster, (number + 0.5) / count))
            taken_back.append(_take_back_once(lending, is_first=not number))
        ours = running["plugin"]
        wait_for("the event log", lambda: len(events(ours, "launch")) == count)
        held = [float(each.fields["held_seconds"]) * 1000 for each in events(ours, "launch")]
        on_new: dict[Policy, list[float]] = {"plugin": [], "stock requeue": []}
        for number, policy in itertools.product(range(count), on_new):
            fraction = (number + 0.5) / count
            on_new[policy].append(_start_on_new_victim(policy, running[policy], fraction))

    starts = {name: Series(name, [run.start_ms for run in each]) for name, each in runs.items()}
    resumes = {name: Series(name, [run.resume_ms for run in each]) for name, each in runs.items()}
    measure = "submit to the urgent job's first instruction"
    yield Figure(
        measure, "ms", starts["plugin"], starts["stock requeue"], Target("ratio", 1), paired=True
    )
    plugin, requeue = (Series(name, each) for name, each in on_new.items())
    measure = f"{measure}, when its victim has just started"
    yield Figure(measure, "ms", plugin, requeue, Target("ratio", 1), paired=True)
    yield Figure("allocation to launch", "ms", Series("plugin", held), None, Target("worst", 100))
    measure = "urgent job's end to the victim's progress"
    yield Figure(measure, "ms", resumes["plugin"], resumes["stock suspend"], Target("ratio", 1.1))

    # To take its tokens back, a victim needs one stop and one resume, as a whole handover does.
    both = [stop + resume for stop, resume in zip(held, resumes["plugin"].samples, strict=True)]
    reclaims, measure = Series("plugin", taken_back), f"{measure}, with a borrower to suspend"
    yield Figure(
        measure, "ms", reclaims, Series("plain stop and resume", both), Target("ratio", 1.5)
    )
    alone = Series("plain resume", resumes["plugin"].samples)
    yield Figure(f"{measure}, beside a resume alone", "ms", reclaims, alone)
