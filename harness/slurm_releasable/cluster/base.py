"""A real Slurm cluster. A back end makes the hosts; everything on them is done here."""

import abc
import contextlib
import dataclasses
import json
import signal
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from types import TracebackType
from typing import Self

from slurm_releasable.cluster import config, daemons, sacctmgr, tools
from slurm_releasable.cluster.daemons import Daemon
from slurm_releasable.cluster.hosts import Hosts, side_by_side
from slurm_releasable.cluster.layout import Layout
from slurm_releasable.cluster.spec import USERS, ClusterSpec, File
from slurm_releasable.errors import SetupError

FEATURES = (
    *("cut-off", "hosts", "users", "backup", "accounting", "mpi", "small-disk"),
    *("debian", "slurm-25.05", "before-slurm-25.05", "slurm-26.05", "before-slurm-26.05"),
    "cgroup-v2",
)
"""What a back end may lack. docs/scenarios.md says what each means."""


def other_releases(version: str) -> list[str]:
    """The features that a Slurm of this version lacks."""
    return [f"{'before-' * (version >= each)}slurm-{each}" for each in ("25.05", "26.05")]


PACKAGES = "packages"
"""A back end may be unable to install a cluster's `packages`."""

MULTI_NODE_SRUN = "multi-node srun"
"""A back end may lack this too. A scenario's steps show that it is needed."""


@dataclass(frozen=True)
class Lack:
    """Why a back end's clusters lack a feature."""

    reason: str
    is_installable: bool = False
    """Whether installing a package would mend it."""


NEED_A_MACHINE = dict.fromkeys(("cgroup-v2", PACKAGES), Lack("only --backend vm has that"))

Progress = Callable[[str], None]
_STOP_SECONDS = 60
_PROMPT_STOP_SECONDS = 15
_START_SECONDS = 120.0
_LAST_LINES = 12
_SLOWER_UNDER_EMULATION = 5


class Cluster(Hosts, abc.ABC):
    """Use it in a `with` block, which starts it and leaves nothing behind."""

    process_mark = ""
    """If hosts share processes with other clusters: text in the path of our slurmd logs."""

    has_own_kernel = False
    """Whether the cgroups, the swap and the OOM kills are this cluster's alone."""

    is_emulated = False
    """Whether its processor is, so that its programs take many times as long."""

    def __init__(self, spec: ClusterSpec, layout: Layout, name: str, keep: bool) -> None:
        spec.check()
        super().__init__(spec, layout)
        self.name = name
        self.keep = keep
        self._written: dict[str, File] = {}
        self.expected_up: dict[str, Daemon] = {}
        """The daemons that were started and not stopped."""
        self.faults: set[str] = set()
        """The daemons that were stopped and the hosts that were cut off, while they stay so."""

    @abc.abstractmethod
    def create_hosts(self) -> None:
        """Connect an agent for each of `spec.hosts`, with the layout's folders, munge running,
        `tools.tool_files` unpacked and, unless the cluster is stock, the plugins installed."""

    @abc.abstractmethod
    def destroy(self) -> None:
        """Remove everything. It must work after a `create_hosts` that failed half way."""

    @abc.abstractmethod
    def kill_processes(self, node: str) -> None:
        """Kill every job process and step on a node, as a power cut would."""

    def set_connected(self, host: str, connected: bool) -> None:
        """For back ends with the feature "cut-off"."""
        raise SetupError("this back end cannot cut a host off")

    @property
    def slowness(self) -> int:
        """Deadlines, and the pauses between looks, are this many times as long."""
        return _SLOWER_UNDER_EMULATION if self.is_emulated else 1

    @property
    def users(self) -> tuple[str, ...]:
        """Those who submit jobs."""
        return USERS

    def __enter__(self) -> Self:
        try:
            self.create_hosts()
            self.boot()
        except BaseException:
            self.destroy()
            raise
        return self

    def __exit__(
        self, kind: object, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        if self.keep:
            self.disconnect()
        else:
            self.destroy()

    def boot(self) -> None:
        """Write the configuration, start the daemons, and return once the nodes take jobs."""
        spec = self.spec
        self.configure(spec)
        if spec.accounting:
            self._start_accounting()
        self.start_daemon(self.daemon("license-server"), wait=False)
        self.start_daemon(self.daemon("slurmctld"))
        for host in spec.controllers[1:]:
            # A primary that starts up waits 30 s on a backup that is starting too.
            self.wait_until_serving(self.daemon("slurmctld"))
            self.start_daemon(self.daemon("slurmctld", host))
        now = [name for name in spec.nodes if not self._starts_later(name)]
        side_by_side(self.start_daemon, [self.daemon("slurmd", name) for name in now])
        self.wait_until_up(self.daemon("license-server"))
        self._wait_for_nodes(now)

    def configure(self, spec: ClusterSpec) -> None:
        """Write the files that a new spec changes to every host. Daemons are not told."""
        wanted = config.host_files(spec, self.layout)
        files = {
            path: dataclasses.replace(file, text=self.localize(file.text))
            for path, file in wanted.items()
            if file != self._written.get(path)
        }
        gone = self._written.keys() - wanted.keys()
        self.spec, self._written = spec, wanted

        def write(host: str) -> None:
            self.write_files({self.localize(path): file for path, file in files.items()}, host)
            if gone:
                self.run(["rm", "-f", *map(self.localize, gone)], host=host, check=True)

        side_by_side(write, list(self._connections))
        pools = config.server_pools(spec.conf) | spec.server_tokens
        self.write_files({f"{self.layout.stand_ins}/pools.json": File(json.dumps(pools))})

    def daemon(self, kind: str, host: str | None = None) -> Daemon:
        """`kind` is slurmctld, slurmd, slurmdbd, mariadb or license-server."""
        if kind == "slurmctld":
            return daemons.controller(self.spec, self.layout, self.spec.host_of(host))
        if kind == "slurmd":
            self.spec.host_of(host)
            return daemons.slurmd(self.spec, self.layout, str(host))
        makers = {
            "slurmdbd": daemons.slurmdbd,
            "mariadb": daemons.mariadb,
            "license-server": daemons.license_server,
        }
        return makers[kind](self.spec, self.layout)

    def start_daemon(self, daemon: Daemon, wait: bool = True) -> None:
        """Start it unless it runs, and wait until it accepts connections."""
        if self.daemon_state(daemon)[0] is None:
            self.agent(daemon.host).call(
                "start_daemon",
                argv=daemon.argv,
                user=daemon.user,
                environment=self.base_environment | daemon.environment,
                pid_file=self._pid_file(daemon),
                output=self.output_path(daemon),
            )
        if wait:
            self.wait_until_up(daemon)

    def wait_until_up(self, daemon: Daemon) -> None:
        if daemon.address is not None and not self.agent(daemon.host).call(
            "listens",
            address=daemon.address,
            pid_file=self._pid_file(daemon),
            timeout=_START_SECONDS,
        ):
            raise SetupError(self.describe_failure(daemon))
        self.expected_up[daemon.name] = daemon
        self.faults.discard(daemon.name)

    def wait_until_serving(self, daemon: Daemon) -> None:
        """A daemon opens its port before it has loaded its plugins and state, and can still die."""
        kind, _, name = daemon.name.partition("-")
        command = ["scontrol", "show", "slurmd" if kind == "slurmd" else "config"]
        self.run(command, host=daemon.host, environment={"SLURMD_NODENAME": name}, timeout=30)
        if self.daemon_state(daemon)[0] is None:
            raise SetupError(self.describe_failure(daemon))

    def stop_daemon(self, daemon: Daemon, kill: bool = False) -> bool:
        """SIGTERM, or SIGKILL, and wait until it has gone. Gives whether it was killed."""
        self.faults.add(daemon.name)
        self.expected_up.pop(daemon.name, None)
        if not kill:
            if self._signal(daemon, signal.SIGTERM, _PROMPT_STOP_SECONDS):
                return False
            # As systemd would. A slurmd has nothing to save.
            kill = daemon.name.startswith("slurmd-") or self.has_silent_client(daemon)
        # Signal 0 only waits.
        if not self._signal(daemon, signal.SIGKILL if kill else 0, _STOP_SECONDS):
            sent = "SIGKILL" if kill else "SIGTERM"
            raise SetupError(f"{daemon.name} still runs {_STOP_SECONDS} s after {sent}")
        return kill

    def has_silent_client(self, daemon: Daemon) -> bool:
        """slurmctld 24.11.5 waits without end for such a client before it shuts down."""
        return daemon.name.startswith("slurmctld") and bool(
            self.agent(daemon.host).call("has_silent_client", port=daemon.address)
        )

    def _signal(self, daemon: Daemon, number: int, timeout: int) -> bool:
        """Whether the daemon is gone within the time."""
        agent, pid_file = self.agent(daemon.host), self._pid_file(daemon)
        return bool(agent.call("stop_daemon", pid_file=pid_file, signal=number, timeout=timeout))

    def restart_daemon(self, daemon: Daemon, kill: bool = False) -> None:
        self.stop_daemon(daemon, kill)
        self.start_daemon(daemon)

    def daemon_state(self, daemon: Daemon) -> tuple[int | None, int | None]:
        """Its pid while it runs; its status once it has ended, negative for a signal."""
        state = self.agent(daemon.host).call("daemon_state", pid_file=self._pid_file(daemon))
        return state["pid"], state["status"]

    def describe_failure(self, daemon: Daemon) -> str:
        pid, status = self.daemon_state(daemon)
        if pid:
            what = "does not answer"
        elif status and status < 0:
            what = f"was killed by {signal.Signals(-status).name}"
        else:
            what = "has exited" + ("" if status is None else f" with status {status}")
        lines = (self.read_file(self.output_path(daemon)) or "").splitlines()[-_LAST_LINES:]
        return "\n    ".join([f"{daemon.name} {what}. Its last lines:", *lines])

    def cut_off(self, host: str) -> None:
        self.faults.add(f"network-{host}")
        self.set_connected(host, False)

    def reconnect(self, host: str) -> None:
        if f"network-{host}" in self.faults:
            self.set_connected(host, True)
            self.faults.discard(f"network-{host}")

    def crash_node(self, node: str) -> None:
        """Kill a node's slurmd and jobs. The controller is not told."""
        self.stop_daemon(self.daemon("slurmd", node), kill=True)
        self.kill_processes(node)

    def heal(self) -> None:
        """End every fault. A backup that has taken over stays in control."""
        for fault in sorted(self.faults, key=lambda name: not name.startswith("network-")):
            kind, _, host = fault.partition("-")
            if kind == "network":
                self.reconnect(host)
            elif kind == "slurmctld" and any(name.startswith(kind) for name in self.expected_up):
                continue
            elif kind in ("slurmctld", "slurmd"):
                self.start_daemon(self.daemon(kind, host))
            else:
                self.start_daemon(self.daemon(fault))

    def log_path(self, daemon: Daemon) -> str:
        return f"{self.layout.logs}/{daemon.name}.log"

    def output_path(self, daemon: Daemon) -> str:
        """Has its log's lines, and what no log gets: early errors and sanitizers' reports."""
        return f"{self.layout.logs}/{daemon.name}.out"

    @property
    def event_log(self) -> str:
        return self.localize(config.event_log(self.spec, self.layout))

    def save_logs(self, folder: Path) -> None:
        """Copy every daemon's log, the configuration, jobs' output and the stand-ins' history."""
        folder.mkdir(parents=True, exist_ok=True)
        layout = self.layout
        places = [layout.logs, layout.conf, layout.shared, layout.stand_ins]
        listing = self.run(["find", *places, "-maxdepth", "1", "-type", "f", "-size", "-100M"])
        for path in [*listing.stdout.splitlines()[:500], self.event_log]:
            with contextlib.suppress(OSError):
                if (text := self.read_file(path)) is not None:
                    (folder / Path(path).name).write_text(text, encoding="utf-8")

    def unpack(self, files: dict[str, bytes], folder: str) -> None:
        """Put many files on the controller's host at once."""
        command = ["tar", "-x", "--no-same-owner", "-C", folder]
        self.run(command, stdin=tools.archive(files), check=True)

    def _pid_file(self, daemon: Daemon) -> str:
        return f"{self.layout.run}/harness-{daemon.name}.pid"

    def _starts_later(self, node: str) -> bool:
        return self.spec.conf.nodes[node].value("State").upper() == "FUTURE"

    def _start_accounting(self) -> None:
        layout = self.layout
        settings = File(daemons.slurmdbd_conf(layout), 0o600, layout.slurm_user)
        self.write_files({f"{layout.conf}/slurmdbd.conf": settings})
        install = ["mariadb-install-db", *daemons.database_options(layout), "--skip-test-db"]
        self.run(install, user=layout.slurm_user, check=True)
        # To make the database itself, slurmdbd would reuse a connection that has failed, which
        # Debian 13's libmariadb3 does not survive.
        self.run(["mkdir", f"{layout.database}/data/slurm_acct_db"], user=layout.slurm_user)
        self.start_daemon(self.daemon("mariadb"))
        self.start_daemon(self.daemon("slurmdbd"))
        sacctmgr.fill_database(self, self.users)

    def _wait_for_nodes(self, nodes: list[str]) -> None:
        deadline, limit = time.monotonic() + _START_SECONDS, 2 * self.slowness
        while True:
            text = (
                self.agent().call("scontrol", environment=self.environment, timeout=limit)[1] or ""
            )
            records = (record.split() for record in text.split("NodeName=")[1:])
            registered = {words[0] for words in records if "SlurmdStartTime=None" not in words}
            if registered.issuperset(nodes):
                return
            for daemon in list(self.expected_up.values())[:8]:
                if self.daemon_state(daemon)[0] is None:
                    raise SetupError(self.describe_failure(daemon))
            if time.monotonic() > deadline:
                late = next(node for node in nodes if node not in registered)
                raise SetupError(self.describe_failure(self.daemon("slurmd", late)))
            time.sleep(0.05 * self.slowness if len(nodes) < 20 else 0.5)
