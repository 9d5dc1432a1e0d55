"""Keep a history of a cluster up to date, and check the promises as it grows."""

import json
import re
import threading
import time
from collections.abc import Callable

from slurm_releasable.cluster.base import Cluster
from slurm_releasable.cluster.config import BASE
from slurm_releasable.scenario import slurm_policy
from slurm_releasable.scenario.history import History
from slurm_releasable.scenario.promises import BrokenPromiseError, Checker
from slurm_releasable.scenario.rules import Rules
from slurm_releasable.scenario.snapshot import Job, parse_snapshot
from slurm_releasable.slurm.events import parse_events

_SLURM_PERIOD = 0.3
_HOSTS_PERIOD = 0.2
_DAEMONS_PERIOD = 1.0
_POLICY_PERIOD = 3.0
_SCONTROL_SECONDS = 10.0
# Slurm 24.11's own race, when the primary saves before the backup that is giving control back.
_LOST_THE_HAND_BACK = re.compile(r"(?s)not completely done relinquishing.*fatal: Two slurmctld")


class Observer:
    """Slurm has a thread of its own, so that a dead controller does not blind the rest."""

    def __init__(self, cluster: Cluster, allow_refusals: bool = False) -> None:
        self.history = History()
        self.rules = Rules()
        self.checker = Checker(self.history, self.rules, allow_refusals, cluster.slowness)
        self.changed = threading.Condition()
        """Hold it to read the history."""
        self.failure: Exception | None = None
        self.asked = {"slurm": 0.0, "hosts": 0.0}
        """When the latest answers were asked for, by `time.monotonic`."""
        self.clock_offset = 0.0
        self.rules.learn(cluster.spec)
        self._cluster = cluster
        self._node_hosts = sorted({cluster.spec.host_of(node) for node in cluster.spec.nodes})
        controllers = (cluster.daemon("slurmctld", host) for host in cluster.spec.controllers)
        self._controller_logs = [cluster.log_path(daemon) for daemon in controllers]
        self._offsets: dict[str, int] = {}
        self._daemons_checked = 0.0
        self._checking_daemons = threading.Lock()
        self._stopped = False
        self._wakers = {name: threading.Event() for name in (*self.asked, "policy")}
        self._policy_asked = 0.0

    def start(self) -> None:
        self._poll_hosts()
        for name, poll, period in (
            ("slurm", self._poll_slurm, _SLURM_PERIOD),
            ("hosts", self._poll_hosts, _HOSTS_PERIOD),
            ("policy", self._poll_policy, _SLURM_PERIOD),
        ):
            threading.Thread(target=self._loop, args=(name, poll, period), daemon=True).start()

    def stop(self) -> None:
        self._stopped = True
        self.wake()

    def wake(self) -> None:
        """Poll now."""
        for waker in self._wakers.values():
            waker.set()

    def cluster_time(self) -> float:
        """A remote Docker host has its own clock."""
        return time.monotonic() + self.clock_offset

    def check_daemons(self, prefix: str = "") -> None:
        cluster = self._cluster
        with self._checking_daemons:
            for name, daemon in list(cluster.expected_up.items()):
                if not name.startswith(prefix) or cluster.daemon_state(daemon)[0] is not None:
                    continue
                # A step may have stopped it since, and even started it again.
                meant = cluster.expected_up.get(name) is daemon
                if meant and cluster.daemon_state(daemon)[0] is None:
                    failure = cluster.describe_failure(daemon)
                    if not _LOST_THE_HAND_BACK.search(failure):
                        raise BrokenPromiseError("controller", failure)
                    cluster.start_daemon(daemon)

    def _loop(self, name: str, poll: Callable[[], None], period: float) -> None:
        while not self._stopped:
            self._wakers[name].clear()
            try:
                poll()
            except Exception as error:
                with self.changed:
                    self.failure = self.failure or error
                    self.changed.notify_all()
                return
            self._wakers[name].wait(period * self._cluster.slowness)

    def _controller_host(self) -> str | None:
        cluster = self._cluster
        reachable = (h for h in cluster.spec.controllers if f"network-{h}" not in cluster.faults)
        return next(reachable, None)

    def _poll_slurm(self) -> None:
        cluster, asked = self._cluster, time.monotonic()
        at, text = cluster.agent(self._controller_host()).call(
            "scontrol", environment=cluster.environment, timeout=_SCONTROL_SECONDS
        )
        if snapshot := parse_snapshot(text or "", at):
            outputs = self._new_outputs(snapshot.in_state("FAILED"))
            with self.changed:
                self.history.add_snapshot(snapshot)
                self.history.outputs |= outputs
                self.asked["slurm"] = asked
                self._check()

    def _new_outputs(self, failed: list[Job]) -> dict[int, str]:
        with self.changed:
            wanted = self.history.victims - self.history.outputs.keys()
        # Later releases leave StdErr empty if it goes to the output file.
        paths = {
            job.id: job.fields.get("StdErr") or job.fields.get("StdOut", "")
            for job in failed
            if job.id in wanted
        }
        shared = {
            job: path for job, path in paths.items() if path.startswith(self._cluster.layout.shared)
        }
        return {job: self._cluster.read_file(path) or "" for job, path in shared.items()}

    def _poll_policy(self) -> None:
        """Up to four commands, so they run only while a job waits for tokens, and seldom."""
        with self.changed:
            slurm = self.history.slurm
            is_needed = any(job.is_released for job in slurm.jobs.values())
            is_needed |= bool(self.rules.owners and slurm.in_state("PENDING"))
        period = _POLICY_PERIOD * self._cluster.slowness
        if not is_needed or time.monotonic() - self._policy_asked < period:
            return
        self._policy_asked, spec = time.monotonic(), self._cluster.spec
        query, host = slurm_policy.query(spec.accounting), self._controller_host()
        answer = self._cluster.run(query, host=host, timeout=_SCONTROL_SECONDS)
        if answer.status == 0:
            by_qos = spec.conf.value("PreemptType").endswith("qos")
            mode = spec.conf.value("PreemptMode", BASE["PreemptMode"])
            with self.changed:
                self.history.policy = slurm_policy.parse_policy(answer.stdout, by_qos, mode)

    def _poll_hosts(self) -> None:
        cluster, asked = self._cluster, time.monotonic()
        if asked - self._daemons_checked > _DAEMONS_PERIOD * cluster.slowness:
            self._daemons_checked = asked
            self.check_daemons("slurmctld")
        hosts = self._node_hosts if self.rules.lends_memory and cluster.has_own_kernel else []
        memory = {host: cluster.agent(host).call("job_memory") for host in hosts}
        samples = {
            host: cluster.agent(host).call("job_processes", mark=cluster.process_mark)
            for host in self._node_hosts
        }
        offset = max(each["time"] for each in samples.values()) - time.monotonic()
        stand_ins, events = f"{cluster.layout.stand_ins}/history.jsonl", cluster.event_log
        lines = self._new_lines([stand_ins, events, *self._controller_logs])
        with self.changed:
            for host, sample in samples.items():
                self.history.add_samples(host, sample["time"], sample["changes"])
            for host, answer in memory.items():
                self.history.add_memory(host, answer)
            for line in lines.get(stand_ins, "").splitlines():
                self.history.add_stand_in_line(json.loads(line))
            self.history.add_events(parse_events(lines.get(events, ""), events, lambda *_: None))
            for log in self._controller_logs:
                self.history.log.add(lines[log])
            # Delay only ever makes the cluster's clock look behind.
            self.clock_offset = max(self.clock_offset or offset, offset)
            self.asked["hosts"] = asked
            self._check()

    def _new_lines(self, paths: list[str]) -> dict[str, str]:
        found = self._cluster.read_from({path: self._offsets.get(path, 0) for path in paths})
        lines = {}
        for path in paths:
            start, data = found.get(path, (0, b""))
            whole = data[: data.rfind(b"\n") + 1]
            self._offsets[path] = start + len(whole)
            lines[path] = whole.decode(errors="replace")
        return lines

    def _check(self) -> None:
        cluster = self._cluster
        faults = cluster.faults - {"slurmdbd", "mariadb"}
        # Once a backup answers, a dead primary is no longer a fault under way.
        if self.history.slurm.time > self.history.now - 2 * cluster.slowness:
            faults = {name for name in faults if not name.startswith("slurmctld")}
        self.checker.check(fault=bool(faults))
        self.changed.notify_all()
