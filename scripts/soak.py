"""The command line of scripts/soak: checks that are too long or too random for CI."""

import contextlib
import os
import re
import secrets
import shlex
import shutil
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import click

from slurm_releasable import bundled
from slurm_releasable.cli._status import interrupt_on_termination
from slurm_releasable.cluster import machine
from slurm_releasable.errors import ReleasableError, SetupError

PARTS = ("simulator", "fuzz", "chaos", "releases", "vm", "vm-chaos", "benchmarks")
_MOST = 10**9
"""Of the first seed and of the count, as the simulator's seeds are C ints."""
_BATCH = 20_000
_BUILD = Path("build/soak")
_RELEASABLE = (sys.executable, "-m", "slurm_releasable")
_BENCHMARK = (sys.executable, "-m", "benchmarks")
_FUZZ = ("scripts/fuzz",)
_READERS = ("config", "record", "state", "answer")
_TOTALS = re.compile(r"^(\d+) handovers, \d+ rollbacks, (\d+) faults", re.M)
_IN_VM = ("--backend=vm", "--proctrack=cgroup_releasable")
_VM_CHAOS = (*_IN_VM, "--duration=30", "--pause=8")
"""With its pauses, such a run takes twenty to forty minutes."""
_VM_TOPICS = ("hooks", "handover", "nodes", "memory")
"""CI covers the least of the first, so its failures are the likeliest."""


@dataclass(frozen=True)
class Failure:
    status: int
    """1 if a check failed, and 2 if it could not be made."""
    again: str
    """The command that repeats it."""

    @classmethod
    def of(cls, status: int, again: str) -> "Failure | None":
        return cls(2 if status == 2 else 1, again) if status else None


class Programs:
    """Runs programs side by side, and passes an interrupt on to them so that they clean up."""

    def __init__(self, jobs: int) -> None:
        self._jobs = jobs
        self._lock = threading.Lock()
        self._running: set[subprocess.Popen[str]] = set()
        self._is_interrupted = False

    def run(
        self, argv: Sequence[str], capture: bool = True, folder: Path | None = None
    ) -> tuple[int, str]:
        with self._lock:
            if self._is_interrupted:
                raise KeyboardInterrupt
            # In a session of its own it gets one interrupt, ours, and not the terminal's too.
            child = subprocess.Popen(
                argv,
                cwd=folder,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE if capture else None,
                stderr=subprocess.STDOUT if capture else None,
                text=True,
                errors="replace",
                start_new_session=True,
            )
            self._running.add(child)
        output = child.communicate()[0]
        with self._lock:
            self._running.remove(child)
            if self._is_interrupted:
                raise KeyboardInterrupt
        return child.returncode, output or ""

    def each(self, tasks: Iterable[Callable[[], Failure | None]]) -> list[Failure]:
        with ThreadPoolExecutor(self._jobs) as pool:
            try:
                return list(filter(None, pool.map(lambda task: task(), tasks)))
            except KeyboardInterrupt:
                with self._lock:
                    self._is_interrupted = True
                    for child in self._running:
                        with contextlib.suppress(ProcessLookupError):
                            os.killpg(child.pid, signal.SIGINT)
                raise


def build_simulator(programs: Programs) -> Path:
    """From a copy of the sources, so that autoreconf leaves nothing among them."""
    if missing := [
        t for t in ("autoreconf", "automake", "libtoolize", "make") if not shutil.which(t)
    ]:
        raise SetupError(f"building the simulator needs {', '.join(missing)}; install that")
    shutil.rmtree(_BUILD, ignore_errors=True)
    root = bundled.root()
    for name in bundled.CONTENTS:
        for path in bundled.source_files(root / name):
            copy = _BUILD / path.relative_to(root)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(path, copy)
    make = f"make -j{machine.cores()} test_machine"
    script = f"autoreconf --install && ./configure --without-slurm-source && {make}"

    def build() -> None:
        status, output = programs.run(["sh", "-c", script], folder=_BUILD)
        if status:
            raise SetupError(f"the simulator did not build:\n{output[-3000:]}")

    programs.each([build])
    return _BUILD / "test_machine"


def simulate(programs: Programs, simulator: Path, seeds: range) -> list[Failure]:
    """Starts no further batch after a failure, as one bug tends to fail many."""
    has_failed = threading.Event()

    def command(batch: range) -> list[str]:
        return [str(simulator), str(len(batch)), str(batch.start)]

    def narrowed(batch: range) -> range:
        """Down to one seed, unless the failure shows only in a run of several."""
        halves = (batch[: len(batch) // 2], batch[len(batch) // 2 :]) if len(batch) > 1 else ()
        return next((narrowed(half) for half in halves if programs.run(command(half))[0]), batch)

    def run(batch: range) -> Failure | None:
        if has_failed.is_set():
            return None
        status, output = programs.run(command(batch))
        if not status:
            if (batch.stop - seeds.start) % (25 * _BATCH) == 0:
                click.echo(f"simulator: passed seed {batch[-1]}")
            return None
        has_failed.set()
        click.echo(output[-3000:])
        return Failure(1, shlex.join(command(narrowed(batch))))

    batches = (seeds[start : start + _BATCH] for start in range(0, len(seeds), _BATCH))
    return programs.each(partial(run, batch) for batch in batches)


def fuzz(programs: Programs, seconds: int) -> list[Failure]:
    def run(reader: str) -> Failure | None:
        argv = [*_FUZZ, reader, str(seconds)]
        status, output = programs.run(argv)
        click.echo(output[-3000:] if status else f"fuzz: {reader} is clean")
        return Failure.of(status, shlex.join(argv))

    return programs.each(partial(run, reader) for reader in _READERS)


def chaos(programs: Programs, seeds: range, options: list[str]) -> list[Failure]:
    passed: list[tuple[str, str]] = []

    def run(seed: int) -> Failure | None:
        status, output = programs.run([*_RELEASABLE, "chaos", f"--seed={seed}", *options])
        click.echo("\n".join(line for line in output.splitlines() if not line.startswith("... ")))
        again = shlex.join([".venv/bin/releasable", "chaos", f"--seed={seed}", *options])
        passed.extend([] if status else _TOTALS.findall(output))
        return Failure.of(status, again)

    failures = programs.each(partial(run, seed) for seed in seeds)
    handovers, faults = (sum(int(totals[i]) for totals in passed) for i in (0, 1))
    click.echo(f"{len(passed)} of {len(seeds)} runs passed: {handovers} handovers, {faults} faults")
    return failures


def releases(
    programs: Programs, slurms: Sequence[tuple[str, str]], jobs: int | None
) -> list[Failure]:
    """Every scenario on the image's Slurm, and then on each of `slurms`."""
    failures = []
    for own in ((), *((f"--slurm-prefix={at}", f"--slurm-source={tree}") for at, tree in slurms)):
        words = ["run", *own, *([f"--jobs={jobs}"] if jobs else []), "scenarios"]
        again = shlex.join([".venv/bin/releasable", *words])
        click.echo(again)
        failures += _run_aloud(programs, [*_RELEASABLE, *words], again)
    return failures


def vm_scenarios(programs: Programs, jobs: int | None) -> list[Failure]:
    folders = (bundled.root() / "scenarios" / topic for topic in _VM_TOPICS)
    files = (path for folder in folders for path in sorted(folder.glob("*.yaml")))
    wanted = [str(path) for path in files if not path.stem.endswith("without-the-wrapper")]
    options = [*_IN_VM, *([f"--jobs={jobs}"] if jobs else [])]
    return _run_aloud(programs, [*_RELEASABLE, "run", *options, *wanted], "scripts/soak vm")


def benchmarks(programs: Programs, options: list[str]) -> list[Failure]:
    again = shlex.join(["scripts/benchmark", *options])
    return _run_aloud(programs, [*_BENCHMARK, *options], again)


def _run_aloud(programs: Programs, argv: list[str], again: str) -> list[Failure]:
    def run() -> Failure | None:
        status, _ = programs.run(argv, capture=False)
        return Failure.of(status, again)

    return programs.each([run])


def _words(_context: object, _option: object, text: str) -> list[str]:
    try:
        return shlex.split(text)
    except ValueError as error:
        raise click.BadParameter(str(error)) from None


_COUNT = click.IntRange(1, _MOST)
_FOLDER = click.Path(exists=True, file_okay=False)


@click.command(context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.argument("parts", nargs=-1, type=click.Choice(PARTS))
@click.option("--seed", type=_COUNT, help="The first seed of each part; by default a random one.")
@click.option("--sequences", type=_COUNT, default=1_000_000, help="Seeds for the simulator.")
@click.option("--fuzz-seconds", type=_COUNT, default=600, help="For each reader.")
@click.option("--runs", type=click.IntRange(1, 10_000), default=8, help="Seeds for chaos.")
@click.option("--duration", default="270", metavar="TIME", help="Of each run of the part chaos.")
@click.option("--chaos-options", default="", callback=_words, help="For `releasable chaos`.")
@click.option(
    "--slurm",
    "slurms",
    type=(_FOLDER, _FOLDER),
    multiple=True,
    metavar="PREFIX SOURCE",
    help="A build of another release, for the part releases. Repeat it for each.",
)
@click.option("--benchmark-options", default="", callback=_words, help="For scripts/benchmark.")
@click.option("-j", "--jobs", type=click.IntRange(1), help="Runs at once; by default the cores.")
def main(
    parts: tuple[str, ...],
    seed: int | None,
    sequences: int,
    fuzz_seconds: int,
    runs: int,
    duration: str,
    chaos_options: list[str],
    slurms: tuple[tuple[str, str], ...],
    benchmark_options: list[str],
    jobs: int | None,
) -> None:
    """Run the parts named, by default all. The simulator and chaos start from a random seed.

    Each failure is listed at the end, with a command that repeats it. The exit status is 1 if a
    check failed, and otherwise 2 if a part could not run.
    """
    first = seed or 1 + secrets.randbelow(_MOST)
    click.echo(f"soak: the first seed is {first}; --seed {first} repeats this run")
    programs = Programs(jobs or machine.cores())
    chaos_seeds = range(first, first + runs)
    runners: dict[str, Callable[[], list[Failure]]] = {
        "simulator": lambda: simulate(
            programs, build_simulator(programs), range(first, first + sequences)
        ),
        "fuzz": lambda: fuzz(programs, fuzz_seconds),
        "releases": lambda: releases(programs, slurms, jobs),
        "chaos": lambda: chaos(programs, chaos_seeds, [f"--duration={duration}", *chaos_options]),
        "vm": lambda: vm_scenarios(programs, jobs),
        "vm-chaos": lambda: chaos(programs, chaos_seeds, [*_VM_CHAOS, *chaos_options]),
        "benchmarks": lambda: benchmarks(programs, benchmark_options),
    }
    failures: list[Failure] = []
    try:
        for part in parts or PARTS:
            click.echo(f"{part}: starting")
            try:
                found = runners[part]()
            except ReleasableError as error:
                click.echo(f"{part}: {error}", err=True)
                found = [Failure(2, f"scripts/soak {part} --seed {first}")]
            click.echo(f"{part}: {'FAILED' if found else 'passed'}")
            failures += found
    except KeyboardInterrupt:
        click.echo("soak: interrupted", err=True)
        sys.exit(130)
    finally:
        for failure in failures:
            click.echo(f"To repeat the failure: {failure.again}")
    sys.exit(min((failure.status for failure in failures), default=0))


if __name__ == "__main__":
    interrupt_on_termination()
    main(prog_name="scripts/soak")
