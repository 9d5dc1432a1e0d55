"""Play steps on a running cluster while the checker watches."""

import contextlib
import time
from collections.abc import Callable, Mapping
from types import TracebackType
from typing import Any, Self

from slurm_releasable.cluster.base import Cluster
from slurm_releasable.scenario import sanitizers
from slurm_releasable.scenario.expectations import Expectation
from slurm_releasable.scenario.model import Scenario, Step
from slurm_releasable.scenario.promises import BrokenPromiseError
from slurm_releasable.scenario.references import job_names_in
from slurm_releasable.scenario.schema import SCHEMA
from slurm_releasable.scenario.steps import actions, faults, license_server, terminals
from slurm_releasable.scenario.steps.context import StepContext, StepFailedError, default_deadline
from slurm_releasable.scenario.suspicion import AGREE_SECONDS
from slurm_releasable.scenario.validate import validate
from slurm_releasable.scenario.values import NotYetError, seconds

_STEP_SCHEMA = {"$ref": "#/$defs/step", "$defs": SCHEMA["$defs"]}
_ACTIONS = actions.ACTIONS | faults.ACTIONS | license_server.ACTIONS | terminals.ACTIONS
_SETTLE_SECONDS = 900.0


def _mapped(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, Mapping):
        return {change(key): _mapped(each, change) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_mapped(each, change) for each in value]
    return change(str(value))


class Session(StepContext):
    """Leaving its `with` block without an error ends all faults and jobs, and checks the rest.

    A failed expectation or a broken promise is raised as a CheckFailedError.
    """

    def __init__(self, cluster: Cluster, scenario: Scenario | None = None) -> None:
        super().__init__(cluster, scenario)
        self.step: Step | None = None
        """The step under way."""
        self.on_step: Callable[[Step], None] = lambda _: None

    def __enter__(self) -> Self:
        self.observer.start()
        return self

    def __exit__(self, kind: object, error: object, trace: TracebackType | None) -> None:
        try:
            if not error:
                self.step = None
                self.settle()
                self.drain()
                self.observer.stop()
                sanitizers.check_reports(self.cluster)
        finally:
            self.observer.stop()
            for terminal in self.terminals.values():
                terminal.close()

    def do(self, step: Step | Mapping[str, Any]) -> None:
        """Play one step. A mapping is a step as a file would have it."""
        if not isinstance(step, Step):
            step = Step(_mapped(step, str))
            validate(step.keys, step.file, _STEP_SCHEMA)
        self.step = step
        self.on_step(step)
        self.raise_failure()
        if step.action == "repeat":
            for index in range(1, int(step.value) + 1):
                for each in step.inner:
                    self.do(self._numbered(each, index))
            return
        filled = self._with_job_ids(step)
        self.job_names.announced.update(job_names_in(step))
        if step.action in faults.ACTIONS:
            with self.observer.changed:
                self.observer.checker.note_fault()
        try:
            if step.action == "expect":
                self._expect(filled)
            else:
                _ACTIONS[step.action](self, filled)
        except NotYetError as error:
            self.observer.check_daemons()
            raise StepFailedError("", error) from None

    def settle(self) -> None:
        """End every fault, and wait until nothing is in doubt or a promise is broken."""
        cluster = self.cluster
        cluster.run(["find", cluster.layout.stand_ins, "-name", "closed-*", "-delete"], check=True)
        cluster.heal()
        license_server.reset(self)

        def check() -> None:
            for doubt in self.observer.checker.doubts:
                raise NotYetError("the cluster to settle", doubt.evidence)

        self.wait_for(check, _SETTLE_SECONDS)

    def drain(self) -> None:
        """Cancel every job. Nothing of them may stay, in Slurm, on a node or at the server."""

        def cancel() -> None:
            # Pending jobs first, so that none starts on what the others leave.
            self.cluster.run(["scancel", "--state=PENDING"])
            with contextlib.suppress(StepFailedError):
                self.wait_for(self._check_launched, default_deadline())
            self.cluster.run("squeue -ho %A | xargs -r scancel")

        def check() -> None:
            with self.observer.changed:
                slurm = self.history.slurm
                left = [f"{job} {job.state}" for job in slurm.jobs.values() if not job.ended]
                left += [f"job {job} on {h}" for h, job, *_ in self.history.processes_by_host()]
                counts = [f"{n.used} {pool} in Slurm" for pool, n in slurm.counts.items() if n.used]
                checkouts = self.history.server.checkouts.values()
                counts += [f"{each['count']} {each['feature']} at the server" for each in checkouts]
            if left or counts:
                raise NotYetError("stranded" if left else "over-granted", ", ".join(left + counts))

        for last_try in (False, True):
            cancel()
            try:
                self.wait_for(check, (AGREE_SECONDS if last_try else 5) * self.cluster.slowness)
                break
            except StepFailedError as error:
                if last_try and error.expected in ("stranded", "over-granted"):
                    evidence = f"after every job was cancelled, there is still {error.seen}"
                    raise BrokenPromiseError(error.expected, evidence) from None
                if last_try:
                    raise
        self.observer.check_daemons()

    def _check_launched(self) -> None:
        """slurmd can miss a kill that comes just as it launches the job."""
        with self.observer.changed:
            for job in self.history.slurm.jobs.values():
                is_batch = job.fields.get("BatchFlag", "0") != "0"
                if is_batch and job.state == "RUNNING" and not any(self.history.processes(job.id)):
                    raise NotYetError(f"{job} to have a process", "none")

    @staticmethod
    def _numbered(step: Step, index: int) -> Step:
        own = {key: value for key, value in step.keys.items() if key != "steps"}
        keys = dict(step.keys) | _mapped(own, lambda text: text.replace("<i>", str(index)))
        return Step(keys, step.file, step.line)

    def _with_job_ids(self, step: Step) -> Step:
        def check() -> None:
            with self.observer.changed:
                for name in self.job_names.unseen(str(step.keys)):
                    raise NotYetError(f"a job {name}", "none in the queue")

        self.wait_if_needed(check, step)
        with self.observer.changed:
            keys = _mapped(step.keys, lambda text: self.cluster.localize(self.job_names.fill(text)))
        return Step(keys, step.file, step.line)

    def _expect(self, step: Step) -> None:
        expectation = Expectation(step.value, self.cluster, self.observer, self.job_names)
        self.wait_for(expectation.check, self.deadline_of(step), expectation.needs_slurm)
        began, duration = time.monotonic(), seconds(step.keys.get("for", 0))
        while time.monotonic() - began < duration:
            self._next_update()
            try:
                expectation.check()
            except NotYetError as error:
                when = f" for {duration:g} s, but after {time.monotonic() - began:.1f} s"
                raise StepFailedError(when, error) from None
