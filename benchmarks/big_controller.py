"""A real slurmctld with a thousand nodes and no slurmd, which can load a saved queue."""

import base64
import contextlib
import dataclasses
import hashlib
import json
import time
from collections.abc import Iterator

from benchmarks import account_tree
from benchmarks.bench import GUEST, Bench, controller_pid, output, wait_for
from benchmarks.workloads import MUTE_PORT, SUBMISSION, Queue, Workload
from slurm_releasable import bundled
from slurm_releasable.cluster import config
from slurm_releasable.cluster.base import Cluster
from slurm_releasable.cluster.daemons import Daemon
from slurm_releasable.cluster.spec import ClusterSpec, File, Select
from slurm_releasable.errors import SetupError

_SETTINGS = [
    "SelectTypeParameters=CR_Core_Memory",
    "SlurmctldDebug=error",
    "MaxJobCount=1000000",
    # No node ever answers, and none may be given up on.
    "SlurmdTimeout=0",
    "MessageTimeout=3600",
]
# Without bf_min_prio_reserve, the main scheduler gives a partition up at its first busy job.
_SCHEDULER = (
    "bf_min_prio_reserve=4294967294,sched_interval=86400,"
    "max_sched_time=600,bf_max_time=600,bf_yield_interval=10000000,bf_continue"
)
_COMPILE = f"""\
cd {GUEST}
library=$(echo /usr/lib/*/slurm-wlm)
gcc -O2 -I/usr/src/slurm -o submit submit.c -L"$library" -Wl,-rpath,"$library" -lslurmfull
gcc -O2 -shared -fPIC -o stopwatch.so stopwatch.c
"""
_CACHE_SECONDS = 6 * 3600

Cycles = dict[str, dict[str, float]]


class BigController:
    def __init__(self, cluster: Cluster) -> None:
        self.cluster = cluster
        self.select: Select = "releasable"
        """What the next `load` runs. The plugin is installed either way."""
        self._daemon = cluster.daemon("slurmctld")
        self._state = cluster.layout.state
        argv = ["python3", f"{GUEST}/mute_node.py", str(MUTE_PORT)]
        cluster.start_daemon(Daemon("mute-node", self._daemon.host, argv, address=MUTE_PORT))
        cluster.run(["sh", "-ec", _COMPILE], check=True)

    def save_queue(self, queue: Queue) -> bytes:
        """Submit the jobs, and give slurmctld's state as an archive. It is cached for six hours."""
        holders, pending = list(queue.holder_lines()), list(queue.pending_lines())
        recipe = repr([queue, holders, pending, output(self.cluster, "sinfo --version")])
        digest = hashlib.sha256(recipe.encode()).hexdigest()[:16]
        cached = bundled.cache_folder() / f"queue-{digest}.tar.gz"
        if cached.exists() and time.time() < cached.stat().st_mtime + _CACHE_SECONDS:
            return cached.read_bytes()

        self._start(SUBMISSION, queue, "bf_interval=-1,sched_interval=-1", b"", {})
        for lines in (holders, pending[:1], pending[1:]):
            command = ["split", "--number=r/8", f"--filter={GUEST}/submit"]
            self.cluster.run(command, stdin="".join(lines), check=True, timeout=1800)
        self.cluster.stop_daemon(self._daemon)
        pack = f"set -o pipefail; tar -C {self._state} -cz job_state node_state | base64"
        draft = cached.with_suffix(f".{self.cluster.name}")
        draft.write_bytes(base64.b64decode(output(self.cluster, pack)))
        return draft.replace(cached).read_bytes()

    def load(
        self,
        workload: Workload,
        queue: Queue,
        saved: bytes,
        scheduler: str,
        environment: dict[str, str] | None = None,
    ) -> None:
        """Start on a saved queue, and return after a first turn, which warms the caches."""
        self._start(workload, queue, scheduler, saved, environment or {})
        # After a start the plugin would wait 15 s for the mute nodes; after a reconfigure, not.
        cluster, rules = self.cluster, File(workload.releasable_conf(queue))
        cluster.write_files({f"{cluster.layout.conf}/releasable.conf": rules})
        cluster.run(["scontrol", "reconfigure"], check=True)
        cluster.wait_until_serving(self._daemon)
        self.take_turn("main")

    def take_turn(self, *wanted: str) -> Cycles:
        """Between turns slurmctld is stopped, so that it does not disturb its rival."""
        pid = controller_pid(self.cluster)
        command = f"python3 -S {GUEST}/turn.py {pid} {' '.join(wanted)}"
        cycles: Cycles = json.loads(output(self.cluster, command, timeout=900))
        return cycles

    def check_and_stop(self, workload: Workload, queue: Queue) -> None:
        """A figure counts only if the jobs still wait, and for the reason that it names."""
        cluster = self.cluster
        output(cluster, f"kill -CONT {controller_pid(cluster)}")
        show = f"scontrol show job {queue.holders + 1}"
        if workload.limited:
            # Backfill clears the reason of a job that lacks licenses; a main cycle sets it again.
            ask = f"scontrol update NodeName=n1 Comment=check; {show}"
            wait_for("the limit to show", lambda: "AssocGrpCpuLimit" in output(cluster, ask), 30)
        first = output(cluster, show, timeout=900)
        states = output(cluster, "squeue --noheader --format=%T", timeout=900).split()
        usable = output(cluster, "sinfo --noheader --responding --partition=low --format=%D")
        cluster.stop_daemon(self._daemon, kill=True)

        found = (states.count("RUNNING"), states.count("PENDING"), usable)
        if found != (queue.holders, queue.pending, str(queue.nodes)):
            raise SetupError(f"{workload.name}: running jobs, pending jobs and nodes are {found}")
        mark = f"cause={workload.cause}"
        if workload.cause is not None and self.select != "stock" and mark not in first:
            raise SetupError(f"{workload.name}: the first pending job lacks {mark}:\n{first}")

    def _configure(self, workload: Workload, queue: Queue, scheduler: str) -> None:
        cluster = self.cluster
        lines = [*_SETTINGS, f"SchedulerParameters={_SCHEDULER},{scheduler}", "NodeName=n1"]
        spec = dataclasses.replace(
            cluster.spec,
            slurm_conf="\n".join(lines + workload.settings(queue)),
            files={"releasable.conf": File("")},
            select="stock" if workload is SUBMISSION else self.select,
        )
        files = config.host_files(spec, cluster.layout)
        # The harness gives each node a line, which would slow both plugins and flatter the ratio.
        path = f"{cluster.layout.conf}/slurm.conf"
        kept = [line for line in files[path].text.splitlines() if not line.startswith("NodeName=")]
        files[path] = File("\n".join([*workload.node_lines(queue), *kept, ""]))
        cluster.write_files(files)

    def _start(
        self,
        workload: Workload,
        queue: Queue,
        scheduler: str,
        saved: bytes,
        environment: dict[str, str],
    ) -> None:
        cluster = self.cluster
        cluster.stop_daemon(self._daemon, kill=True)
        self._configure(workload, queue, scheduler)
        cluster.run(["find", self._state, "-mindepth", "1", "-delete"], check=True)
        if saved:
            cluster.run(["tar", "-xz", "-C", self._state], stdin=saved, check=True)
        if workload.limited:
            limit = f"GrpTRES=cpu={queue.holders}"
            cluster.run(f"sacctmgr --immediate modify user root set {limit}")
        cluster.start_daemon(dataclasses.replace(self._daemon, environment=environment))
        cluster.wait_until_serving(self._daemon)


@contextlib.contextmanager
def big_controller(
    bench: Bench, accounting: bool, accounts: bool = False
) -> Iterator[BigController]:
    storage = "AccountingStorageType=accounting_storage/slurmdbd" if accounting else ""
    sacctmgr = tuple(account_tree.sacctmgr_lines()) if accounts else ()
    spec = ClusterSpec(f"NodeName=n1\n{storage}", sacctmgr=sacctmgr, packed=True, slurmd_nodes=())
    with bench.cluster(spec) as cluster:
        yield BigController(cluster)
