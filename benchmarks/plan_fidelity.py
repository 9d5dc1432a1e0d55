"""Set `releasable plan` beside two replays of the same jobs on real daemons.

Usage: python -m benchmarks.plan_fidelity FOLDER [WINDOW...]. FOLDER has the two traces below,
from the Parallel Workloads Archive. Run it on an idle machine; it takes half an hour.
"""

import json
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import click

from slurm_releasable.replay.policy import POLICIES, fault_timeout
from slurm_releasable.replay.session import MOST_LAUNCH_SECONDS

# Trace, start and pool. In each, tokens are so short that they cause nearly all the waiting.
WINDOWS = (
    ("hpc2n-2002.swf", 2535583, 34),
    ("hpc2n-2002.swf", 4075203, 42),
    ("nasa-ipsc-1993.swf", 388754, 35),
    ("nasa-ipsc-1993.swf", 911904, 35),
    ("nasa-ipsc-1993.swf", 1252833, 42),
)
_NODE_CPUS = {"hpc2n-2002.swf": 60, "nasa-ipsc-1993.swf": 32}
_MEASURES = ("mean wait", "mean delay", "token use")
_TOLERANCE = 0.05


def _releasable(*arguments: str) -> Any:
    command = [sys.executable, "-m", "slurm_releasable", *arguments, "--json"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        # A broken promise is named in the JSON alone.
        raise click.ClickException(f"{' '.join(command)} failed:\n{done.stdout}{done.stderr}")
    return json.loads(done.stdout)["runs"]


def _figures(run: dict[str, Any]) -> tuple[float, float, float]:
    waits = [job["start"] - job["submit"] for job in run.get("jobs", ())]
    wait = statistics.fmean(waits) if waits else run["wait_mean"]
    return wait, run["totals"]["long_delay_mean"], 100 * run["totals"]["token_use"]


def _slurm_conf(trace: str, speed: float) -> str:
    """The model is told of the replay's long timeouts, which space out a job's requeues."""
    timeout = fault_timeout(speed)
    return (
        f"NodeName=n[1-4] CPUs={_NODE_CPUS[trace]}\nKillWait={timeout}\nMessageTimeout={timeout}\n"
    )


def _overhead(run: dict[str, Any]) -> float:
    """What a replay adds to each job: the machine's own delays, which the speed multiplies.

    It is the usual time from one job's end to the first instruction of a job that waited for it,
    less the part of the launch that the replay counts as run time.
    """
    ends, fidelity = [job["end"] for job in run["jobs"]], run["fidelity"]
    gaps = [
        job["start"] - max(before)
        for job in run["jobs"]
        if (before := [end for end in ends if job["submit"] < end <= job["start"]])
    ]
    counted = min(fidelity["errors"]["launch"]["mean"], MOST_LAUNCH_SECONDS * fidelity["speed"])
    return float(max(0, statistics.median(gaps) - counted))


class _Error(NamedTuple):
    size: float
    holds: bool

    def __str__(self) -> str:
        return f"{self.size:+7.1%} {'      ' if self.holds else 'MISSED'}"


def _rows(folder: Path, number: int, speed: float) -> Iterator[tuple[str, list[_Error]]]:
    """The errors are those of `plan` as it comes, and of `plan` with the replays' overhead."""
    trace, start, pool = WINDOWS[number - 1]
    window = [str(folder / trace), f"--start={start}s", "--jobs=25", f"--pool=abaqus={pool}"]
    window += ["--token-share=1", f"--compare={','.join(POLICIES)}"]
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor() as threads:
        Path(scratch, "slurm.conf").write_text(_slurm_conf(trace, speed))
        window.append(f"--slurm-conf={scratch}/slurm.conf")
        replay = ("replay", *window, f"--speed={speed}", "--parallel")
        replays = list(threads.map(lambda _: _releasable(*replay), range(2)))
        runs = [run for each in replays for run in each.values()]
        overhead = statistics.fmean(map(_overhead, runs))
        plans = [
            {run["policy"]: run for run in _releasable("plan", *window, f"--overhead={each:.1f}")}
            for each in (0, overhead)
        ]
    load = statistics.fmean(run["fidelity"]["load"] for run in runs)
    click.echo(f"       the replays add {overhead:.1f} s to each job, at a load of {load:.1f}")
    for policy in POLICIES:
        sides = (_figures(each[policy]) for each in (*replays, *plans))
        for measure, first, second, *models in zip(_MEASURES, *sides, strict=True):
            mean = (first + second) / 2
            spread = abs(first - second) / mean
            sizes = [(model - mean) / mean for model in models]
            errors = [_Error(size, abs(size) <= max(_TOLERANCE, spread)) for size in sizes]
            text = f"{number:6} {policy:10} {measure:10} {first:8.1f} {second:8.1f} {spread:7.1%}"
            yield text, errors


def _summary(errors: Sequence[_Error]) -> str:
    sizes = [abs(error.size) for error in errors]
    return (
        f"{sum(error.holds for error in errors)} of {len(errors)} figures are within "
        f"{_TOLERANCE:.0%} or the replays' spread; "
        f"the median error is {statistics.median(sizes):.1%}, and the worst {max(sizes):.1%}"
    )


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("windows", nargs=-1, type=click.IntRange(1, len(WINDOWS)))
@click.option("--speed", default=20.0, show_default=True)
def main(folder: Path, windows: tuple[int, ...], speed: float) -> None:
    """Waits and delays are in seconds, and token use is in percent."""
    click.echo("window policy     measure      replay   replay  spread   error    with overhead")
    rows = []
    for number in windows or range(1, len(WINDOWS) + 1):
        for text, errors in _rows(folder, number, speed):
            click.echo(" ".join([text, *map(str, errors)]))
            rows.append(errors)
    plain, with_overhead = zip(*rows, strict=True)
    click.echo(f"{_summary(plain)}\nWith the replays' overhead, {_summary(with_overhead)}")


if __name__ == "__main__":
    main()
