"""Run the planner, once on each core."""

import json
import subprocess
import threading
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple, Self

from slurm_releasable.cluster import machine
from slurm_releasable.errors import CheckFailedError, SetupError
from slurm_releasable.plan.outcome import Outcome
from slurm_releasable.plan.setup import Latencies, setup_text
from slurm_releasable.plan.workload import Workload


class Trial(NamedTuple):
    policy: str
    sizes: tuple[int, ...]
    """In the order of the plan's pools, and with Headroom."""


class Simulator:
    """Leaving the `with` block ends the simulations that still run."""

    def __init__(
        self, program: Path, workload: Workload, latencies: Latencies, tell: Callable[[str], None]
    ) -> None:
        self.workload = workload
        self.outcomes: dict[Trial, Outcome] = {}
        self._program, self._latencies, self._tell = program, latencies, tell
        self._threads = ThreadPoolExecutor(machine.cores())
        self._lock = threading.Lock()
        self._running: set[subprocess.Popen[bytes]] = set()
        self._is_closed = False
        self._asked = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        with self._lock:
            self._is_closed = True
            for process in self._running:
                process.kill()
        self._threads.shutdown(cancel_futures=True)

    def run_all(self, trials: Iterable[Trial]) -> None:
        """Each outcome is kept as soon as it is there, so an interrupt loses none."""
        new = [trial for trial in dict.fromkeys(trials) if trial not in self.outcomes]
        self._asked += len(new)
        list(self._threads.map(self._keep, new))

    def _keep(self, trial: Trial) -> None:
        self.outcomes[trial] = self.run(trial)
        self._tell(f"{len(self.outcomes)} of {self._asked} simulations done")

    def run(
        self, trial: Trial, workload: Workload | None = None, compares: bool = False
    ) -> Outcome:
        workload = workload or self.workload
        pools = dict(zip(workload.plan.pools, trial.sizes, strict=True))
        headroom = workload.plan.site.headroom
        usable = {name: max(0, size - headroom.get(name, 0)) for name, size in pools.items()}
        setup = setup_text(workload, trial.policy, usable, self._latencies, compares)
        figures = json.loads(self._simulate(setup, _describe(trial.policy, pools)))
        return Outcome(workload, trial.policy, pools, usable, figures)

    def _simulate(self, setup: bytes, what: str) -> bytes:
        pipe = subprocess.PIPE
        with self._lock:
            if self._is_closed:
                raise SetupError("the simulations were stopped")
            try:
                # In its own session, a Ctrl-C does not make it fail before we hear of that.
                process = subprocess.Popen(
                    [self._program, self.workload.path],
                    stdin=pipe,
                    stdout=pipe,
                    stderr=pipe,
                    start_new_session=True,
                )
            except OSError as error:
                raise SetupError(f"cannot run {self._program}: {error.strerror}") from None
            self._running.add(process)
        output, errors = process.communicate(setup)
        with self._lock:
            self._running.remove(process)
        cause = errors.decode(errors="replace").strip()[:500]
        if process.returncode not in (0, 1):
            raise SetupError(f"cannot simulate {what}: {cause or f'status {process.returncode}'}")
        if cause:
            raise CheckFailedError(f"the plugin broke an invariant under {what}: {cause}")
        return output


def _describe(policy: str, pools: Mapping[str, int]) -> str:
    return " ".join([policy, *(f"{name}={size}" for name, size in pools.items())])
