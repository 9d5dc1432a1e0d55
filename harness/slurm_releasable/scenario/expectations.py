"""Evaluate an `expect` step once against what is known now."""

import re
from collections.abc import Mapping
from typing import Any

from slurm_releasable.cluster.base import Cluster
from slurm_releasable.cluster.config import feature_name
from slurm_releasable.cluster.daemons import Daemon
from slurm_releasable.cluster.hosts import Result
from slurm_releasable.scenario.job_checks import JobChecks, needs_slurm
from slurm_releasable.scenario.job_names import JobNames
from slurm_releasable.scenario.observer import Observer
from slurm_releasable.scenario.schema import CHECKS
from slurm_releasable.scenario.values import (
    AMOUNT,
    NotYetError,
    amount_fits,
    as_list,
    check_amount,
    check_text,
    is_true,
)
from slurm_releasable.slurm.events import Event

_FROM_SLURM = {"used", "total", "nodes"}
_ASKED_FOR = ("log", "file", "command")


def daemon_named(cluster: Cluster, name: str) -> Daemon:
    """A node's name means its slurmd, and a controller's its slurmctld."""
    if name in cluster.spec.nodes:
        return cluster.daemon("slurmd", name)
    if name in cluster.spec.controllers:
        return cluster.daemon("slurmctld", name)
    return cluster.daemon(name)


def check_outcome(what: str, wanted: Mapping[str, Any], result: Result) -> None:
    """Hold a command to the `status` and `output` of a step."""
    status = str(wanted.get("status", 0))
    said = f" and the output {result.output[-600:]!r}" if result.output else ""
    if result.status is None:
        raise NotYetError(f"{what} to end in time", f"it still running{said}")
    if status not in ("any", str(result.status), "failure" if result.status else "0"):
        raise NotYetError(f"{what} to exit with {status}", f"status {result.status}{said}")
    if "output" in wanted:
        check_text(f"the output of {what}", wanted["output"], result.output)


def _names(name: str, resource: str) -> bool:
    """`abaqus` names license/abaqus, license/abaqus@flex and gres/license:abaqus."""
    bare = resource.partition("/")[2]
    return name in (resource, bare, bare.partition(":")[0], feature_name(resource))


class Expectation:
    def __init__(
        self, wanted: Mapping[str, Any], cluster: Cluster, observer: Observer, job_names: JobNames
    ) -> None:
        self._wanted = wanted
        self._cluster = cluster
        self._observer = observer
        self._history = observer.history
        self._job_names = job_names
        self._jobs = JobChecks(self._history, job_names, observer.cluster_time(), cluster.read_file)

    @property
    def needs_slurm(self) -> bool:
        return any(
            key in _FROM_SLURM if key in CHECKS else needs_slurm(value)
            for key, value in self._wanted.items()
        )

    def check(self) -> None:
        """Raises NotYetError."""
        with self._observer.changed:
            for key, value in self._wanted.items():
                if key not in CHECKS:
                    self._jobs.check(key, value)
                elif key not in _ASKED_FOR:
                    getattr(self, f"_check_{key}")(value)
        for key in _ASKED_FOR:
            for each in as_list(self._wanted.get(key, [])):
                getattr(self, f"_check_{key}")(each)

    def _check_used(self, wanted: dict[str, Any], number: str = "used") -> None:
        for name, amount in wanted.items():
            counts = self._history.slurm.counts.items()
            found = [
                getattr(count, number) for pool, count in counts if _names(name, pool.resource)
            ]
            check_amount(f"Slurm's {number} {name}", amount, sum(found) if found else None)

    def _check_total(self, wanted: dict[str, Any]) -> None:
        self._check_used(wanted, "total")

    def _check_server(self, wanted: dict[str, Any]) -> None:
        for name, amount in wanted.get("in-use", {}).items():
            used = self._history.checked_out(feature_name(name))
            check_amount(f"jobs' {name} at the license server", amount, used)
        server = self._history.server
        for key, count in (("desktops", server.on_desktops), ("queued", server.queued)):
            for name, amount in wanted.get(key, {}).items():
                check_amount(f"the server's `{key}` of {name}", amount, count(feature_name(name)))
        refusals = {"refusals": len(server.refusals), "desktop-refusals": server.desktop_refusals}
        for key in refusals.keys() & wanted.keys():
            check_amount(f"the server's {key.replace('-', ' ')}", wanted[key], refusals[key])

    def _check_nodes(self, wanted: dict[str, Any]) -> None:
        for node, word in wanted.items():
            state = self._history.slurm.nodes.get(node, "unknown")
            if word.upper() not in state.split("+"):
                raise NotYetError(f"{node} to be {word}", state)

    def _check_gates(self, wanted: dict[str, Any]) -> None:
        for name, amount in wanted.items():
            check_amount(f"arrivals at the gate {name}", amount, self._history.gates[name])

    def _check_events(self, wanted: Any) -> None:
        events = self._history.events
        remaining, previous = iter(events), ""
        for each in as_list(wanted):
            if isinstance(each, str):
                each = dict(zip(("event", "job"), each.split(), strict=False))
            fields = {key: value for key, value in each.items() if key != "times"}
            shown = " ".join(f"{key}={value}" for key, value in fields.items())
            if "times" in each:
                count = sum(self._is_event(fields, event) for event in events)
                check_amount(f"the number of events with {shown}", each["times"], count)
            elif any(self._is_event(fields, event) for event in remaining):
                previous = f" after the one with {shown}"
            else:
                raise NotYetError(f"an event with {shown}{previous}", "none")

    def _is_event(self, fields: dict[str, Any], event: Event) -> bool:
        return all(self._fits(key, value, event.fields.get(key)) for key, value in fields.items())

    def _fits(self, key: str, wanted: Any, actual: Any) -> bool:
        choices = [str(each) for each in as_list(wanted)]
        if key in ("job", "other", "victims"):
            ids = {number for each in choices for number in self._job_names.ids(each)}
            return set(actual or []) == ids if key == "victims" else actual in ids
        if key in ("message", "output"):
            return all(each in (actual or "") for each in choices)
        if key == "resource":
            return any(_names(each, actual or "") for each in choices)
        if isinstance(actual, int | float):
            return any(re.match(AMOUNT, each) and amount_fits(each, actual) for each in choices)
        return ("null" if actual is None else str(actual)) in choices

    def _check_log(self, wanted: Any) -> None:
        cluster = self._cluster
        name = wanted.get("of", "slurmctld") if isinstance(wanted, dict) else "slurmctld"
        daemons = [daemon_named(cluster, name)]
        if name == "slurmctld":
            daemons = [cluster.daemon(name, host) for host in cluster.spec.controllers]
        text = "".join(cluster.read_file(cluster.log_path(each)) or "" for each in daemons)
        check_text(f"the log of {name}", wanted, text)

    def _check_file(self, wanted: dict[str, Any]) -> None:
        path = wanted["path"]
        if not path.startswith("/"):
            path = f"{self._cluster.layout.shared}/{path}"
        text = self._cluster.read_file(path, wanted.get("host"))
        if not is_true(wanted.get("exists", True)):
            if text is not None:
                raise NotYetError(f"no file {path}", f"one that holds {text[:200]!r}")
        elif text is None:
            raise NotYetError(f"a file {path}", "none")
        else:
            check_text(path, wanted, text)

    def _check_command(self, wanted: dict[str, Any]) -> None:
        result = self._cluster.run(
            wanted["run"],
            host=wanted.get("host"),
            user=wanted.get("user"),
            folder=wanted.get("folder"),
            environment=wanted.get("env"),
            timeout=30,
        )
        check_outcome(f"`{wanted['run']}`", wanted, result)
