"""slurmctld and a slurmd for each node, all on one clock that runs fast."""

import os
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path

_START_SECONDS = 60
_LAST_LINES = 12


class ClusterError(Exception):
    """A daemon died, or did not come up."""


class FastCluster:
    def __init__(self, speed: float) -> None:
        self.speed = speed
        # Every process that gets this one's variables shares its clock, while it lives.
        self._clock_owner = subprocess.Popen(
            ["faketime", "-m", "-f", f"+0 x{speed}", "sh", "-c", "env; echo; exec cat"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        assert self._clock_owner.stdout
        self._environment = {"FAKETIME_DONT_RESET": "1", "SLURM_TIME_FORMAT": "%s"}
        while line := self._clock_owner.stdout.readline().strip():
            name, _, value = line.partition("=")
            self._environment[name] = value
        self._real_origin, self._fast_origin = self._compare_clocks()
        self._daemons: dict[str, subprocess.Popen[bytes]] = {}

    def _compare_clocks(self) -> tuple[float, float]:
        """A real and a fast time of one instant, from the quickest of some readings."""
        readings = []
        for _ in range(10):
            before = time.monotonic()
            fast = float(self.run("date", "+%s.%N").stdout)
            after = time.monotonic()
            readings.append((after - before, (before + after) / 2, fast))
        return min(readings)[1:]

    def fast_time(self, real: float) -> float:
        """What Slurm's clock shows when CLOCK_MONOTONIC shows `real`."""
        return self._fast_origin + (real - self._real_origin) * self.speed

    def run(self, *argv: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            argv, env=self._environment, capture_output=True, text=True, check=False
        )

    def start(self, nodes: Sequence[str]) -> None:
        self._launch("slurmctld", "slurmctld", "-D")
        self._wait_for(_START_SECONDS, 0)
        for node in nodes:
            self._launch(f"slurmd-{node}", "slurmd", "-D", "-N", node)
        self._wait_for(_START_SECONDS + len(nodes), len(nodes))

    def _launch(self, name: str, *argv: str) -> None:
        with Path(f"{name}.log").open("wb") as log:
            self._daemons[name] = subprocess.Popen(
                argv, env=self._environment, stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )

    def _wait_for(self, seconds: float, idle_nodes: int) -> None:
        deadline = time.monotonic() + seconds
        while True:
            self.check_alive()
            if os.access("state/clustername", os.F_OK):
                answer = self.run("sinfo", "--noheader", "--Node", "--format=%N %t")
                states = dict(line.split() for line in answer.stdout.splitlines())
                if states and list(states.values()).count("idle") >= idle_nodes:
                    return
            if time.monotonic() > deadline:
                raise ClusterError(
                    f"the cluster was not up after {seconds} s; a lower --speed may help. "
                    + self._last_lines("slurmctld")
                )
            time.sleep(0.1 + idle_nodes / 200)

    def check_alive(self) -> None:
        for name, process in self._daemons.items():
            if (status := process.poll()) is not None:
                raise ClusterError(f"{name} exited with {status}. {self._last_lines(name)}")

    @staticmethod
    def _last_lines(name: str) -> str:
        lines = Path(f"{name}.log").read_text(errors="replace").splitlines()
        return "\n    ".join([f"The last lines of {name}:", *lines[-_LAST_LINES:]])
