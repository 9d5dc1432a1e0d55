"""One replay under one policy, in a container of its own."""

import json
import os
import threading
from collections.abc import Mapping
from importlib import resources
from pathlib import Path

import docker.types

from slurm_releasable.cluster import daemons
from slurm_releasable.cluster.docker import inventory
from slurm_releasable.cluster.docker.engine import agent_command, api, doing, start_with_agent
from slurm_releasable.cluster.hosts import Hosts
from slurm_releasable.cluster.layout import Layout
from slurm_releasable.cluster.spec import ClusterSpec
from slurm_releasable.cluster.tools import archive
from slurm_releasable.errors import SetupError
from slurm_releasable.replay import accounts, fidelity, order
from slurm_releasable.replay.plan import Plan
from slurm_releasable.replay.policy import FOLDER, REQUEUE_DELAY, fast_cluster_files, sbatch_options
from slurm_releasable.replay.promises import Checker
from slurm_releasable.replay.recording import Recording
from slurm_releasable.report.model import Run

_INSTALL = """\
tar -x
mkdir -p begun state spool plugins
gcc -O -o job guest/job.c
find plugins -name '*.so' -exec cp {} /usr/lib/*/slurm-wlm \\;
"""
MOST_LAUNCH_SECONDS = 0.2
# Jobs stay on the real clock, and pay nothing for libfaketime.
_COMMON_OPTIONS = ["--export=NIL", "--output=/dev/null", "--requeue"]


class _Box(Hosts):
    """All daemons share one container, because they must share libfaketime's memory."""

    def __init__(self) -> None:
        super().__init__(
            ClusterSpec(""), Layout(conf=FOLDER, shared=FOLDER, database=FOLDER, slurm_user="root")
        )
        self.name = f"replay-{os.urandom(4).hex()}"

    def create(self, image: str) -> None:
        name, labels = f"releasable-{self.name}", inventory.labels(self.name, keep=False)
        with doing("start the replay's container"):
            # Slurm resolves no address, not even localhost, on a host that has only a loopback.
            api().create_network(name, internal=True, labels=labels)
            container = api().create_container(
                image,
                agent_command(keep=False),
                name=name,
                hostname="localhost",
                stdin_open=True,
                labels=labels | {inventory.HOST: "replay"},
                host_config=api().create_host_config(
                    network_mode=name,
                    dns=["127.0.0.1"],
                    # Slurm waits for the disk at each submit, and the fast clock does not.
                    tmpfs={FOLDER: "exec,mode=755"},
                    # The daemons mostly sleep, but each wait for a core is multiplied by the speed.
                    cpu_shares=8192,
                    log_config={"type": "none"},
                    # Slurm closes every possible descriptor when it forks.
                    ulimits=[docker.types.Ulimit(name="nofile", soft=4096, hard=4096)],
                ),
            )
            host = self.spec.controllers[0]
            self._connections[host] = start_with_agent(container["Id"], "the replay's container")


class Session:
    def __init__(self, plan: Plan, policy: str, speed: float) -> None:
        self.recording = Recording(plan, policy)
        self.lock = threading.Lock()
        """Held while the recording changes."""
        self.ended = threading.Event()
        self._speed = speed
        self._checker = Checker(self.recording, speed)
        self._box = _Box()
        self._output = {"stdout": b"", "stderr": b""}
        self._finished = False
        self._failure: str | None = None

    def start(self, image: str, plugins: Mapping[str, bytes]) -> None:
        plan, policy = self.recording.plan, self.recording.policy
        texts = fast_cluster_files(plan, policy, self._speed)
        texts |= {"job.sh": f"#!{FOLDER}/job\n", "plan.json": self._player_plan()}
        files = {name: text.encode() for name, text in texts.items()}
        for path in (resources.files(__package__) / "guest").iterdir():
            if path.is_file():
                files[f"guest/{path.name}"] = path.read_bytes()
        if policy == "releasable":
            files |= {f"plugins/{name}": data for name, data in plugins.items()}
        self._box.create(image)
        self._box.run(["sh", "-ec", _INSTALL], stdin=archive(files), check=True)
        player = self._box.start(["python3", "-S", "-m", "guest.player"], self._receive)
        player.status.add_done_callback(lambda _: self._player_ended())

    def _player_plan(self) -> str:
        plan = self.recording.plan
        lowest = min(job.rank for job in plan.jobs)
        # Under another policy than the log's, what a job waits for may be hours away.
        after, outlasts = order.gates(plan.jobs, self.recording.policy == "releasable")
        jobs = [
            {
                "submit": job.submit,
                "run_seconds": job.run_seconds,
                "options": _COMMON_OPTIONS + sbatch_options(job, plan),
                # The launch of a higher-ranked job may include a hold, which is no progress.
                "launch_credit": MOST_LAUNCH_SECONDS if job.rank == lowest else 0,
                "after": after[index],
                "outlasts": outlasts[index],
            }
            for index, job in enumerate(plan.jobs)
        ]
        cluster = {"speed": self._speed, "nodes": list(plan.site.nodes)}
        cluster["sacctmgr"] = accounts.sacctmgr_commands(plan, ["root"])
        cluster["database"] = daemons.database_options(self._box.layout)
        return json.dumps(cluster | {"requeue_delay": REQUEUE_DELAY, "jobs": jobs})

    def _receive(self, stream: str, data: bytes) -> None:
        self._output[stream] += data
        if stream != "stdout":
            return
        *lines, self._output[stream] = self._output[stream].split(b"\n")
        with self.lock:
            for message in map(json.loads, lines):
                if self.ended.is_set():
                    return
                self.recording.add(message)
                self._finished = message["kind"] == "finished"
                if message["kind"] == "poll":
                    self._checker.check()
                elif message["kind"] == "failed":
                    self._failure = message["message"]
                if self._finished or self._failure or self._checker.stalled:
                    self.ended.set()

    def _player_ended(self) -> None:
        if not self.ended.is_set():
            last_words = self._output["stderr"].decode(errors="replace")[-2000:]
            self._failure = f"the replay's container or its player ended early. {last_words}"
            self.ended.set()

    def stop(self, logs: Path | None) -> None:
        """Remove the container, after saving the daemons' logs into a folder in `logs`."""
        self.ended.set()
        try:
            if logs and self.recording.loads:
                folder = logs / self.recording.policy
                folder.mkdir(parents=True, exist_ok=True)
                for name in ("slurm.conf", "releasable.conf", "slurmctld.log", "releasable.jsonl"):
                    (folder / name).write_text(self._box.read_file(f"{FOLDER}/{name}") or "")
                nodes = self._box.run("tail -n +1 spool/*.log").stdout
                (folder / "slurmd.log").write_text(nodes)
        finally:
            inventory.remove(self._box.name)
            self._box.disconnect()

    def result(self) -> Run:
        recording = self.recording
        if self._failure and not recording.jobs:
            raise SetupError(self._failure)
        with self.lock:
            run = recording.as_run()
        run.fidelity = fidelity.measure(recording, self._speed)
        run.violations = self._checker.violations(run, self._finished)
        run.interrupted = not self._finished
        if self._failure:
            run.violations.append(self._failure)
        if self._checker.stalled:
            job = next(iter(recording.active.values()))
            run.violations.append(
                f"no job ran any more, but {len(recording.active)} had not ended; "
                f"job {job.planned.id} was {job.state} ({job.reason})"
            )
        return run
