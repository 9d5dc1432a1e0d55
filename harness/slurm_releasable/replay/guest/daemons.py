"""slurmctld and a slurmd for each node, all on one clock that runs fast."""

import os
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

_START_SECONDS = 60
_LAST_LINES = 12
_SLURMDBD_CONF = """\
AuthType=auth/none
DbdHost=localhost
CommunicationParameters=NoInAddrAny
SlurmUser=root
PidFile=/run/slurmdbd.pid
StorageType=accounting_storage/mysql
StorageHost=localhost
StorageUser=root
"""


class ClusterError(Exception):
    """A daemon died, or did not come up."""


def _run(*argv: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(argv, capture_output=True, text=True, check=False)


def _must(*argv: str) -> None:
    if (done := _run(*argv)).returncode:
        raise ClusterError(f"{' '.join(argv):.200} failed: {(done.stdout + done.stderr)[-500:]}")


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

    def start_accounting(self, database: Sequence[str], commands: Sequence[Sequence[str]]) -> None:
        """These stay on the real clock, where their timeouts are long enough."""
        socket = Path("database.socket").resolve()
        real = {"MYSQL_UNIX_PORT": str(socket), "MARIADB_TLS_DISABLE_PEER_VERIFICATION": "1"}
        Path("slurmdbd.conf").touch(0o600)
        Path("slurmdbd.conf").write_text(_SLURMDBD_CONF)
        _must("mariadb-install-db", *database, "--skip-test-db")
        Path("data/slurm_acct_db").mkdir()
        private = (f"--socket={socket}", "--skip-networking", "--skip-grant-tables", "--skip-ssl")
        self._launch("mariadb", "mariadbd", *database, *private, environment=os.environ)
        self._wait_until("mariadb", socket.exists)
        self._launch("slurmdbd", "slurmdbd", "-D", environment=os.environ | real)
        self._wait_until("slurmdbd", lambda: not _run("sacctmgr", "show", "cluster").returncode)
        for command in (("add", "cluster", "replay"), *commands):
            _must("sacctmgr", "--immediate", *command)

    def _wait_until(self, name: str, is_up: Callable[[], bool]) -> None:
        deadline = time.monotonic() + _START_SECONDS
        while not is_up():
            self.check_alive()
            if time.monotonic() > deadline:
                cause = f"{name} was not up after {_START_SECONDS} s. {self._last_lines(name)}"
                raise ClusterError(cause)
            time.sleep(0.1)

    def start(self, nodes: Sequence[str]) -> None:
        self._launch("slurmctld", "slurmctld", "-D")
        self._wait_for(_START_SECONDS, 0)
        for node in nodes:
            self._launch(f"slurmd-{node}", "slurmd", "-D", "-N", node)
        self._wait_for(_START_SECONDS + len(nodes), len(nodes))

    def _launch(self, name: str, *argv: str, environment: Mapping[str, str] | None = None) -> None:
        with Path(f"{name}.log").open("wb") as log:
            self._daemons[name] = subprocess.Popen(
                argv,
                env=environment or self._environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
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
