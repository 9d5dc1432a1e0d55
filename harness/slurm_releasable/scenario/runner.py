"""Run scenarios, each on a cluster of its own, and say how each went."""

import contextlib
import re
import shutil
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from slurm_releasable.cluster import machine
from slurm_releasable.cluster.backend import Backend
from slurm_releasable.cluster.base import PACKAGES, Cluster
from slurm_releasable.errors import CheckFailedError, ReleasableError
from slurm_releasable.scenario import evidence
from slurm_releasable.scenario.job_checks import measure
from slurm_releasable.scenario.model import Scenario
from slurm_releasable.scenario.promises import BrokenPromiseError
from slurm_releasable.scenario.references import needed_features
from slurm_releasable.scenario.session import Session

TRACKERS = ("cgroup", "cgroup_releasable")
_TRACKER = re.compile(r"\bProctrackType=\S+", re.I)


def needs(scenario: Scenario) -> frozenset[str]:
    """What a back end must not lack."""
    return needed_features(scenario) | ({PACKAGES} if scenario.spec.packages else set())


@dataclass
class Outcome:
    """An `error` is a cluster that could not do what was asked, so that nothing was learned."""

    scenario: Scenario
    status: Literal["passed", "failed", "error", "skipped"] = "passed"
    seconds: float = 0.0
    message: str = ""
    step: str | None = None
    place: str | None = None
    state: str = ""
    logs: Path | None = None
    kept: str | None = None
    event_log: str = ""
    measures: dict[str, float | None] = field(default_factory=dict)

    @property
    def report(self) -> str:
        """All that a person needs to understand a failure."""
        lines = [f"{self.place}: {self.step}" if self.step else "", self.message, self.state]
        lines.append(f"logs: {self.logs}" if self.logs else "")
        return "\n".join(filter(None, lines))


@dataclass
class Runner:
    backend: Backend
    logs: Path = Path("releasable-logs")
    keep: bool = False
    always_save_logs: bool = False
    proctrack: str | None = None
    """The tracker for each scenario that was not written for cgroup v2."""
    on_progress: Callable[[Scenario, str], None] = lambda *_: None
    _clusters: set[Cluster] = field(default_factory=set)
    _cancelled: threading.Event = field(default_factory=threading.Event)

    def run_all(
        self, scenarios: Sequence[Scenario], jobs: int, on_outcome: Callable[[Outcome], None]
    ) -> list[Outcome]:
        """On Ctrl-C, every cluster is removed before the interrupt goes on."""
        for scenario in scenarios:
            self.prepare(scenario)
        with ThreadPoolExecutor(jobs) as pool:
            try:
                futures = [pool.submit(self.run, scenario) for scenario in scenarios]
                for future in as_completed(futures):
                    on_outcome(future.result())
            except BaseException:
                self._cancelled.set()
                for cluster in list(self._clusters):
                    cluster.disconnect()
                raise
        return [future.result() for future in futures]

    def prepare(self, scenario: Scenario) -> None:
        """Build what the scenario needs. Unlike `run`, this raises what goes wrong."""
        if not self.refusal(self._with_tracker(scenario)):
            self.backend.prepare(scenario.spec)

    def run(self, scenario: Scenario) -> Outcome:
        scenario = self._with_tracker(scenario.timed_for(self.backend))
        outcome, began = Outcome(scenario), time.monotonic()
        if refusal := self.refusal(scenario):
            return refusal
        if self._cancelled.is_set():
            return Outcome(scenario, "skipped", message="interrupted")
        self.on_progress(scenario, "starting the cluster")
        try:
            cluster = self.backend.cluster(scenario.spec, keep=self.keep)
            self._clusters.add(cluster)
            try:
                self._run_on(cluster, outcome)
            finally:
                self._clusters.discard(cluster)
                if outcome.kept and not self._cancelled.is_set():
                    cluster.disconnect()
                else:
                    cluster.destroy()
        except ReleasableError as error:
            outcome.status, outcome.message = "error", str(error)
        outcome.seconds = time.monotonic() - began
        return outcome

    def _with_tracker(self, scenario: Scenario) -> Scenario:
        if not self.proctrack or "cgroup-v2" in scenario.requires:
            return scenario
        conf = _TRACKER.sub("", scenario.written.slurm_conf)
        conf += f"\nProctrackType=proctrack/{self.proctrack}\n"
        requires = scenario.requires | {"cgroup-v2"}
        return replace(scenario.with_cluster(slurm_conf=conf), requires=requires)

    def refusal(self, scenario: Scenario) -> Outcome | None:
        """The outcome of a scenario that the back end cannot run."""
        lacking = self.backend.lacking
        if not (missing := sorted(needs(scenario) & lacking.keys())):
            return None
        causes = ", ".join(f"{feature} ({lacking[feature].reason})" for feature in missing)
        if machine.is_ci() and all(lacking[feature].is_installable for feature in missing):
            return Outcome(scenario, "error", message=f"needs {causes}; in CI that is an error")
        return Outcome(scenario, "skipped", message=f"needs {causes}")

    def _run_on(self, cluster: Cluster, outcome: Outcome) -> None:
        try:
            cluster.create_hosts()
            if self._cancelled.is_set():
                return
            cluster.boot()
            self._play(cluster, outcome)
        except ReleasableError as error:
            outcome.status, outcome.message = "error", str(error)
        outcome.kept = cluster.name if self.keep else None
        with contextlib.suppress(ReleasableError):
            outcome.event_log = cluster.read_file(cluster.event_log) or ""
        if not self._cancelled.is_set() and (outcome.status != "passed" or self.always_save_logs):
            self._save_logs(cluster, outcome)

    def _play(self, cluster: Cluster, outcome: Outcome) -> None:
        scenario = outcome.scenario
        session = Session(cluster, scenario)
        session.on_step = lambda step: self.on_progress(scenario, str(step))
        try:
            with session:
                for step in scenario.steps:
                    session.do(step)
                outcome.measures = _measures(session)
                self.on_progress(scenario, "checking the promises to the end")
            if scenario.breaks:
                raise CheckFailedError(f"expected to break `{scenario.breaks}`, but it held")
        except ReleasableError as error:
            outcome.message = str(error)
            if isinstance(error, BrokenPromiseError) and error.promise == scenario.breaks:
                return
            outcome.status = "failed" if isinstance(error, CheckFailedError) else "error"
            outcome.step = str(session.step) if session.step else "after the last step"
            outcome.place = session.step.place if session.step else scenario.file
            with session.observer.changed:
                outcome.state = evidence.describe(session.history)

    def _save_logs(self, cluster: Cluster, outcome: Outcome) -> None:
        topic = Path(outcome.scenario.file).resolve().parent.name
        folder = self.logs / re.sub(r"[^\w.-]+", ".", f"{topic}.{outcome.scenario.label}").strip(
            "."
        )
        try:
            if (folder / "report.txt").exists():  # an earlier run's
                shutil.rmtree(folder)
            with contextlib.suppress(ReleasableError):  # A cluster that is lost gives few or none.
                cluster.save_logs(folder)
            (folder / "report.txt").write_text(f"{outcome.status}\n{outcome.report}\n", "utf-8")
        except OSError as error:
            outcome.message += f"\ncannot save the logs in {folder}: {error.strerror}"
        else:
            outcome.logs = folder


def _measures(session: Session) -> dict[str, float | None]:
    found: dict[str, float | None] = {}
    with session.observer.changed:
        for title, what in session.scenario.compare.items():
            name, kind = what.split()
            history, job_names = session.history, session.job_names
            values = [measure(kind, name, job, history, job_names) for job in job_names.jobs(name)]
            found[title] = max((value for value in values if value is not None), default=None)
    return found
