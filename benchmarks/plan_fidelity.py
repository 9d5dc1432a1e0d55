"""Set `releasable plan` beside two replays of the same jobs on real daemons.

Usage: python -m benchmarks.plan_fidelity FOLDER [WINDOW...]. FOLDER has the two traces below,
from the Parallel Workloads Archive. Run it on an idle machine; it takes half an hour.
"""

import json
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import click

from slurm_releasable.replay.policy import POLICIES, fault_timeout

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


def _lags(fidelities: list[dict[str, Any]]) -> str:
    """The machine's own delays, which the speed multiplies, and which count as the model's."""
    lag = statistics.fmean(each["errors"]["launch"]["mean"] for each in fidelities)
    load = statistics.fmean(each["load"] for each in fidelities)
    return f"       launches lag by {lag:.1f} s on average, at a load of {load:.1f}"


def _rows(folder: Path, number: int, speed: float) -> Iterator[tuple[str, float, bool]]:
    trace, start, pool = WINDOWS[number - 1]
    window = [str(folder / trace), f"--start={start}s", "--jobs=25", f"--pool=abaqus={pool}"]
    window += ["--token-share=1", f"--compare={','.join(POLICIES)}"]
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor() as threads:
        Path(scratch, "slurm.conf").write_text(_slurm_conf(trace, speed))
        window.append(f"--slurm-conf={scratch}/slurm.conf")
        planned = {run["policy"]: _figures(run) for run in _releasable("plan", *window)}
        replay = ("replay", *window, f"--speed={speed}", "--parallel")
        replays = list(threads.map(lambda _: _releasable(*replay), range(2)))
    click.echo(_lags([run["fidelity"] for each in replays for run in each.values()]))
    for policy in POLICIES:
        sides = (planned[policy], *(_figures(each[policy]) for each in replays))
        for measure, model, first, second in zip(_MEASURES, *sides, strict=True):
            mean = (first + second) / 2
            error, spread = (model - mean) / mean, abs(first - second) / mean
            holds = abs(error) <= max(_TOLERANCE, spread)
            text = f"{number:6} {policy:10} {measure:10} {model:8.1f} {first:8.1f} {second:8.1f}"
            yield f"{text} {error:+7.1%} {spread:7.1%}{'' if holds else '  MISSED'}", error, holds


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("windows", nargs=-1, type=click.IntRange(1, len(WINDOWS)))
@click.option("--speed", default=20.0, show_default=True)
def main(folder: Path, windows: tuple[int, ...], speed: float) -> None:
    """Waits and delays are in seconds, and token use is in percent."""
    click.echo("window policy     measure        plan   replay   replay   error  spread")
    errors, held = [], 0
    for number in windows or range(1, len(WINDOWS) + 1):
        for text, error, holds in _rows(folder, number, speed):
            click.echo(text)
            errors.append(abs(error))
            held += holds
    click.echo(
        f"{held} of {len(errors)} figures are within {_TOLERANCE:.0%} or the replays' spread; "
        f"the median error is {statistics.median(errors):.1%}, and the worst {max(errors):.1%}"
    )


if __name__ == "__main__":
    main()
