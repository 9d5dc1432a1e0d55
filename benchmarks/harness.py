"""How long a developer waits for the harness."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.bench import Bench
from benchmarks.figures import Figure, Series, Target
from slurm_releasable import bundled
from slurm_releasable.cluster.docker.cluster import DockerBackend
from slurm_releasable.cluster.spec import ClusterSpec, File, Select
from slurm_releasable.errors import SetupError

_THREE_HOSTS = "NodeName=n[1-2] CPUs=4\nPartitionName=low Nodes=ALL Default=YES\nLicenses=abaqus:10"
_RULES = "LicenseName=abaqus Server=None\n"
_EDITED = "src/plugins/select/cons_tres_releasable/slurm/schedule/placement.c"


def _seconds_to_ready(select: Select) -> float:
    """With a new back end, so that finding the cached image and plugin counts too."""
    spec = ClusterSpec(_THREE_HOSTS, {"releasable.conf": File(_RULES)}, select)
    began = time.monotonic()
    with DockerBackend().cluster(spec):
        return time.monotonic() - began


def _seconds_to_result(checkout: Path) -> float:
    command = [sys.executable, "-m", "slurm_releasable", "run", "-k", "[license]"]
    environment = os.environ | {"PYTHONPATH": str(checkout / "harness")}
    began = time.monotonic()
    done = subprocess.run(command, cwd=checkout, env=environment, capture_output=True, text=True)
    if done.returncode:
        raise SetupError(f"the demo scenario failed:\n{done.stdout}{done.stderr}")
    return time.monotonic() - began


def _edit_times(count: int) -> tuple[Series, Series]:
    edited, unchanged = [], []
    with tempfile.TemporaryDirectory() as folder:
        checkout = Path(folder)
        for name in (*bundled.CONTENTS, "harness"):
            if (source := bundled.root() / name).is_dir():
                shutil.copytree(source, checkout / name)
            elif source.exists():
                shutil.copy(source, checkout / name)
        for _ in range(count):
            with (checkout / _EDITED).open("a") as file:
                file.write(f"/* {os.urandom(8).hex()} */\n")
            edited.append(_seconds_to_result(checkout))
            unchanged.append(_seconds_to_result(checkout))
    return Series("edited", edited), Series("unchanged", unchanged)


def harness(bench: Bench) -> Iterator[Figure]:
    bench.backend.prepare(ClusterSpec(_THREE_HOSTS))
    selects: tuple[Select, ...] = ("releasable", "stock")
    turns = [[_seconds_to_ready(each) for each in selects] for _ in range(bench.sizes.starts)]
    ours, stock = map(Series, ("plugin", "stock"), zip(*turns, strict=True))
    yield Figure("three-host cluster ready", "s", ours, stock, Target("median", 3))
    edited, unchanged = _edit_times(bench.sizes.edits)
    measure = "edit of one C file to a scenario's result"
    yield Figure(measure, "s", edited, unchanged, Target("median", 15))
