"""How core/ grows with waiting victims and with checkouts. It needs a C compiler and no Slurm."""

import contextlib
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.bench import Bench
from benchmarks.figures import Figure, Series, Target
from slurm_releasable.errors import SetupError

_ROOT = Path(__file__).parents[1]
_PLUGIN = _ROOT / "src/plugins/select/cons_tres_releasable"


def _run(*command: str | Path) -> str:
    try:
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout
    except FileNotFoundError:
        raise SetupError(f"this benchmark needs {command[0]}; install that") from None
    except subprocess.CalledProcessError as error:
        raise SetupError(f"{command[0]} failed:\n{error.stderr}") from None


@contextlib.contextmanager
def _built(program: str) -> Iterator[Path]:
    sources = [
        *_ROOT.glob("src/common/*.c"),
        *_PLUGIN.glob("core/*/*.c"),
        *(_ROOT / "tests/c" / name for name in ("small_ledger.c", f"{program}.c")),
    ]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, program)
        includes = (f"-I{_ROOT / 'src'}", f"-I{_PLUGIN}")
        _run("cc", "-O2", "-D_GNU_SOURCE", "-pthread", *includes, *sources, "-o", path)
        yield path


def _times(
    program: Path, sizes: tuple[int, int], runs: int, *arguments: str
) -> dict[int, list[float]]:
    times: dict[int, list[float]] = {size: [] for size in sizes}
    for _ in range(runs):
        for size, samples in times.items():
            samples.append(float(_run(program, str(size), *arguments)))
    return times


def core_pass(bench: Bench) -> Iterator[Figure]:
    few, many = bench.sizes.victims, 10 * bench.sizes.victims
    with _built("time_pass") as program:
        times = _times(program, (few, many), bench.sizes.runs)
    yield Figure(
        "one pass of core/, with ten times the waiting victims",
        "ms",
        Series(f"{many} victims", times[many]),
        Series(f"{few} victims", times[few]),
        Target("ratio", 12),
        paired=True,
    )


def matching(bench: Bench) -> Iterator[Figure]:
    few, many = 50 * bench.sizes.victims, 500 * bench.sizes.victims
    with _built("time_match") as program:
        timed = {
            each: _times(program, (few, many), bench.sizes.runs, each) for each in ("cold", "warm")
        }
    for caches, times in timed.items():
        yield Figure(
            f"matching two checkouts to each job, with ten times the jobs and {caches} caches",
            "ms",
            Series(f"{many} jobs", times[many]),
            Series(f"{few} jobs", times[few]),
            Target("ratio", 12),
            paired=True,
        )
