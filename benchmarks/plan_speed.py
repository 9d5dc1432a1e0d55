"""How fast `releasable plan` is, and how its time grows. It needs a C compiler and no Slurm.

Usage: python -m benchmarks.plan_speed [--jobs N] [--accasim PYTHON]
"""

import gc
import random
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import click

from benchmarks.figures import Figure, Series, Target, describe
from slurm_releasable.plan.program import ensure_program
from slurm_releasable.plan.setup import setup_text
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
# A process inherits its parent's peak of memory, so a small one must start the planner.
_PEAK = """\
import os, subprocess, sys, time
began = time.perf_counter()
child = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL)
_, status, usage = os.wait4(child.pid, 0)
print(time.perf_counter() - began, usage.ru_maxrss)
sys.exit(bool(status))
"""


class _Bench:
    def __init__(self, folder: Path) -> None:
        self.folder, self.conf = folder, folder / "slurm.conf"
        self.conf.write_text(f"NodeName=n[1-{_NODES}] CPUs={_CPUS}\nLicenses=abaqus:{_POOL}\n")
        self.program = ensure_program(lambda _: None)

    def trace(self, jobs: int, gap: float = _GAP) -> Path:
        """The jobs run for an hour on average, and keep about 80% of the cores busy."""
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

    def simulate(self, workload: Workload, policy: str) -> tuple[float, float]:
        """Seconds, and the most memory in MB."""
        setup = setup_text(workload, policy, workload.plan.pools, 2.05, False)
        done = subprocess.run(
            [sys.executable, "-S", "-c", _PEAK, self.program, workload.path],
            input=setup,
            stdout=subprocess.PIPE,
            check=True,
        )
        seconds, kilobytes = map(float, done.stdout.split())
        return seconds, kilobytes / 1024

    def times(self, name: str, workload: Workload, policy: str) -> Series:
        return Series(name, [self.simulate(workload, policy)[0] for _ in range(_RUNS)])

    def command(self, path: Path, *options: str) -> float:
        command = [sys.executable, "-m", "slurm_releasable", "plan", str(path), "--json"]
        began = time.perf_counter()
        subprocess.run(
            [*command, f"--slurm-conf={self.conf}", *options], capture_output=True, check=True
        )
        return time.perf_counter() - began


def _beside_accasim(bench: _Bench, jobs: int, python: str) -> Iterator[Figure]:
    path, script = bench.trace(jobs), Path(__file__).with_name("guest") / "accasim_run.py"
    command = [python, str(script), str(path), str(_NODES), str(_CPUS)]
    done = subprocess.run(command, cwd=bench.folder, stdout=subprocess.PIPE, check=True)
    dispatched, seconds = map(float, done.stdout.split()[-2:])
    if dispatched != jobs:
        raise click.ClickException(f"AccaSim ran {dispatched:.0f} of {jobs} jobs")
    anchor, workload = Series("AccaSim", [jobs / seconds]), bench.read(path)
    for policy in POLICIES:
        ours = Series(policy, [jobs / each for each in bench.times("", workload, policy).samples])
        target = Target("ratio", 20, at_least=True)
        yield Figure(f"{jobs} jobs simulated on one core", "jobs/s", ours, anchor, target)
    whole = bench.command(path, "--compare=releasable", f"--pool=abaqus={_POOL}")
    ours = Series("releasable", [jobs / whole])
    yield Figure("the whole command, with its start and the reading", "jobs/s", ours, anchor)


def _year(bench: _Bench, jobs: int) -> Iterator[Figure]:
    path = bench.trace(jobs)
    sweep = Series("sweep", [bench.command(path, f"--pool=abaqus={_SIZES}")])
    parent = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
    began = time.perf_counter()
    workload = bench.read(path)
    reading = time.perf_counter() - began
    seconds, megabytes = bench.simulate(workload, "releasable")
    yield Figure(
        f"{jobs} jobs, 3 policies and 10 sizes",
        "s",
        sweep,
        Series("30 simulations and a reading", [30 * seconds + reading]),
        Target("ratio", 1),
        details={"simulation": round(seconds, 2), "reading": round(reading, 2)},
    )
    yield Figure(
        "a worker's memory", "MB", Series("worker", [megabytes]), None, Target("worst", 1024)
    )
    yield Figure("the command's memory", "MB", Series("command", [parent]))


def _growth(bench: _Bench, jobs: int) -> Iterator[Figure]:
    for measure, gap in (("ten times the jobs", _GAP), ("a queue ten times as deep", 0)):
        # With no gap, every job is submitted at once.
        few, many = (bench.read(bench.trace(count, gap)) for count in (jobs // 10, jobs))
        for policy in POLICIES:
            sides = (bench.times(f"{len(each.ids)} jobs", each, policy) for each in (many, few))
            yield Figure(f"{measure}, {policy}", "s", next(sides), next(sides), Target("ratio", 12))


@click.command()
@click.option("--jobs", type=click.IntRange(1000), default=1_000_000, show_default=True)
@click.option("--accasim", metavar="PYTHON", help="A Python that has accasim installed.")
def main(jobs: int, accasim: str | None) -> None:
    """--jobs is the size of the year. AccaSim gets a fiftieth of it, and growth a tenth."""
    gc.disable()  # as the command does
    with tempfile.TemporaryDirectory() as folder:
        bench = _Bench(Path(folder))
        parts = [_year(bench, jobs), _growth(bench, jobs // 10)]
        if accasim:
            parts.append(_beside_accasim(bench, jobs // 50, accasim))
        for part in parts:
            for figure in part:
                click.echo(describe(figure))


if __name__ == "__main__":
    main()
