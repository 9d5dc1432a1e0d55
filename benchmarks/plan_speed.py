"""How fast `releasable plan` is, and how its time grows. It needs a C compiler and no Slurm.

All times are CPU time, summed over processes.

Usage: python -m benchmarks.plan_speed [--jobs N] [--gap SECONDS] [--accasim PYTHON]
"""

import gc
import itertools
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import click

from benchmarks.figures import Figure, Series, Target, describe
from slurm_releasable.plan.program import ensure_program
from slurm_releasable.plan.setup import Latencies, setup_text
from slurm_releasable.plan.workload import Workload, pack, slimmed
from slurm_releasable.replay.assign import Rules
from slurm_releasable.replay.plan import outline_plan
from slurm_releasable.replay.policy import POLICIES
from slurm_releasable.replay.site_files import site_from_slurm_conf
from slurm_releasable.replay.window import Window, choose
from slurm_releasable.trace.model import Trace
from slurm_releasable.trace.reader import read_jobs

_NODES, _CPUS = 64, 32
_GAP = 31.5  # seconds between submits, so that a million jobs take a year
_POOL = 750  # the jobs use about 650 on average
_SIZES = ",".join(map(str, range(700, 1200, 50)))
_RUNS = 3
_OWNERS = "LicenseName=abaqus Owners=group1:20%,group2:20%,group3:20%,group4:20%\n"
# A process inherits its parent's peak of memory, so a small one must start what is measured.
_MEASURE = """\
import os, subprocess, sys
child = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
_, status, usage = os.wait4(child.pid, 0)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
sys.exit(bool(status))
"""


class _Cost(NamedTuple):
    seconds: float
    megabytes: float


def _measure(*command: str | Path, stdin: bytes = b"") -> _Cost:
    starter = [sys.executable, "-S", "-c", _MEASURE]
    done = subprocess.run([*starter, *command], input=stdin, stdout=subprocess.PIPE, check=True)
    return _Cost(*map(float, done.stdout.split()))


class _Bench:
    def __init__(self, folder: Path, gap: float) -> None:
        self.gap = gap
        self.folder, self.conf = folder, folder / "slurm.conf"
        self.conf.write_text(f"NodeName=n[1-{_NODES}] CPUs={_CPUS}\nLicenses=abaqus:{_POOL}\n")
        self.program = ensure_program(lambda _: None)

    def trace(self, jobs: int, at_once: bool = False) -> Path:
        """The jobs run for an hour on average. At the usual gap they need 80% of the cores."""
        gap = 0 if at_once else self.gap
        chance, submit, path = random.Random(1), 0.0, self.folder / f"{jobs}-{gap}.swf"
        with path.open("w") as file:
            for job in range(1, jobs + 1):
                submit += gap * chance.expovariate(1)
                run = 1 + min(int(chance.lognormvariate(7.4, 1.3)), 86400)
                cpus = chance.choice((1, 1, 2, 4, 4, 8, 8, 16, 32, 64))
                sizes = f"{cpus} -1 1 {cpus} {run * chance.randint(1, 4)} 1"
                file.write(f"{job} {submit:.0f} 0 {run} {sizes} 1 1 {job % 20} 1 1 1 -1 -1\n")
        return path

    def read(self, path: Path) -> Workload:
        trace = Trace(path)
        jobs = choose(trace, slimmed(read_jobs(trace)), Window())
        plan = outline_plan(trace, jobs, site_from_slurm_conf(self.conf), Rules())
        return pack(plan, jobs, path.with_suffix(".jobs"))

    def simulate(self, workload: Workload, policy: str) -> _Cost:
        setup = setup_text(workload, policy, workload.plan.pools, Latencies(2.05), False)
        return _measure(self.program, workload.path, stdin=setup)

    def in_turns(self, policy: str, sides: dict[str, Workload]) -> list[Series]:
        turns = [
            [self.simulate(each, policy).seconds for each in sides.values()] for _ in range(_RUNS)
        ]
        return list(map(Series, sides, zip(*turns, strict=True)))

    def command(self, path: Path, *options: str) -> _Cost:
        plan = [sys.executable, "-m", "slurm_releasable", "plan", "--json"]
        return _measure(*plan, path, f"--slurm-conf={self.conf}", *options)


def _beside_accasim(bench: _Bench, jobs: int, python: str) -> Iterator[Figure]:
    path, script = bench.trace(jobs), Path(__file__).with_name("guest") / "accasim_run.py"
    command = [python, str(script), str(path), str(_NODES), str(_CPUS)]
    done = subprocess.run(command, cwd=bench.folder, capture_output=True, check=True)
    dispatched, seconds = map(float, done.stdout.split()[-2:])
    if dispatched != jobs:
        raise click.ClickException(f"AccaSim ran {dispatched:.0f} of {jobs} jobs")
    anchor, workload = Series("AccaSim", [jobs / seconds]), bench.read(path)
    for policy in POLICIES:
        seconds_of_ours = (bench.simulate(workload, policy).seconds for _ in range(_RUNS))
        ours = Series(policy, [jobs / each for each in seconds_of_ours])
        target = Target("ratio", 20, at_least=True)
        yield Figure(f"{jobs} jobs simulated on one core", "jobs/s", ours, anchor, target)
    whole = bench.command(path, "--compare=releasable", f"--pool=abaqus={_POOL}")
    ours = Series("releasable", [jobs / whole.seconds])
    yield Figure("the whole command, with its start and the reading", "jobs/s", ours, anchor)


def _year(bench: _Bench, jobs: int) -> Iterator[Figure]:
    path = bench.trace(jobs)
    sweep = bench.command(path, f"--pool=abaqus={_SIZES}")
    began = time.process_time()
    workload = bench.read(path)
    reading = time.process_time() - began
    seconds, megabytes = bench.simulate(workload, "releasable")
    yield Figure(
        f"{jobs} jobs, 3 policies and 10 sizes",
        "s",
        Series("sweep", [sweep.seconds]),
        Series("30 simulations and a reading", [30 * seconds + reading]),
        Target("ratio", 1),
        details={"simulation": round(seconds, 2), "reading": round(reading, 2)},
    )
    yield Figure(
        "a worker's memory", "MB", Series("worker", [megabytes]), None, Target("worst", 1024)
    )
    yield Figure("the command's memory", "MB", Series("command", [sweep.megabytes]))


def _growth(bench: _Bench, jobs: int) -> Iterator[Figure]:
    for measure, at_once in (("ten times the jobs", False), ("a queue ten times as deep", True)):
        counts = (jobs // 100, jobs // 10, jobs)
        sides = {f"{count} jobs": bench.read(bench.trace(count, at_once)) for count in counts}
        for policy in POLICIES:
            for few, many in itertools.pairwise(bench.in_turns(policy, sides)):
                yield Figure(f"{measure}, {policy}", "s", many, few, Target("ratio", 12), True)


def _owners(bench: _Bench, jobs: int) -> Iterator[Figure]:
    path, conf = bench.trace(jobs), bench.folder / "releasable.conf"
    plain = bench.read(path)
    conf.write_text(_OWNERS)
    owned = bench.read(path.rename(path.with_stem("owned")))
    conf.unlink()
    sides = bench.in_turns("releasable", {"4 owners": owned, "none": plain})
    yield Figure(f"{jobs} jobs of 20 accounts", "s", sides[0], sides[1], paired=True)


@click.command()
@click.option("--jobs", type=click.IntRange(1000), default=1_000_000, show_default=True)
@click.option("--gap", default=_GAP, show_default=True, help="Mean seconds between submits.")
@click.option("--accasim", metavar="PYTHON", help="A Python that has accasim installed.")
def main(jobs: int, gap: float, accasim: str | None) -> None:
    """--jobs is the size of the year. AccaSim gets a fiftieth of it, and a tenth."""
    gc.disable()  # as the command does
    with tempfile.TemporaryDirectory() as folder:
        bench = _Bench(Path(folder), gap)
        parts = [_beside_accasim(bench, jobs // n, accasim) for n in (50, 10)] if accasim else []
        parts += [_owners(bench, jobs // n) for n in (100, 10)]
        for figure in itertools.chain(*parts, _growth(bench, jobs), _year(bench, jobs)):
            click.echo(f"{describe(figure)} at a load of {os.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    main()
