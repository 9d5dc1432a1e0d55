"""What a step works with: the cluster, what is known of it, and ways to wait."""

import os
import time
from collections.abc import Callable

from slurm_releasable.cluster.base import Cluster
from slurm_releasable.cluster.spec import ClusterSpec
from slurm_releasable.errors import CheckFailedError
from slurm_releasable.scenario.job_names import JobNames
from slurm_releasable.scenario.model import Scenario, Step
from slurm_releasable.scenario.observer import Observer
from slurm_releasable.scenario.terminal import Terminal
from slurm_releasable.scenario.values import NotYetError, as_list, seconds

_DEFAULT_WITHIN = 30.0
_SLOWER_UNDER_SANITIZER = 4


class StepFailedError(CheckFailedError):
    def __init__(self, when: str, cause: NotYetError) -> None:
        super().__init__(f"expected{when}: {cause.expected}\nseen: {cause.seen}")
        self.expected = cause.expected
        self.seen = cause.seen


def default_deadline() -> float:
    """Longer on an overloaded machine, where a hook or a solver takes seconds to start."""
    waiting_per_core = os.getloadavg()[0] / (os.cpu_count() or 1)
    return _DEFAULT_WITHIN * min(max(1, round(waiting_per_core / 3)), 4)


class StepContext:
    def __init__(self, cluster: Cluster, scenario: Scenario | None = None) -> None:
        self.cluster: Cluster = cluster
        self.scenario = scenario or Scenario("", cluster.spec)
        self.observer = Observer(cluster, self.scenario.allow_refusals)
        self.history = self.observer.history
        self.job_names = JobNames(self.history)
        self.written = self.scenario.written
        self.desktops: set[str] = set()
        self.terminals: dict[str, Terminal] = {}
        self.downed_at: dict[str, float] = {}

    def deadline_of(self, step: Step) -> float:
        """In seconds."""
        slower = _SLOWER_UNDER_SANITIZER if self.cluster.spec.sanitizer else 1
        slower *= self.cluster.slowness
        return seconds(step.keys.get("within", default_deadline())) * slower

    def configure(self, written: ClusterSpec) -> None:
        """Change the cluster's files, and tell no daemon."""
        self.written, spec = written, self.scenario.variant_rewrite.spec(written)
        with self.observer.changed:
            self.observer.rules.learn(spec)
        self.cluster.configure(spec)

    def job_ids(self, step: Step) -> set[int]:
        """Of the jobs that are the step's value."""
        ids: set[int] = set()

        def find() -> None:
            with self.observer.changed:
                for name in as_list(step.value):
                    if not (found := self.job_names.ids(name)):
                        raise NotYetError(f"a job {name}", "none in the queue")
                    ids.update(found)

        self.wait_if_needed(find, step)
        return ids

    def raise_failure(self) -> None:
        if self.observer.failure:
            raise self.observer.failure

    def pause(self, duration: float) -> None:
        """Sleep, but not through a broken promise."""
        with self.observer.changed:
            self.observer.changed.wait_for(lambda: self.observer.failure, duration)
        self.raise_failure()

    def wait_for(self, check: Callable[[], None], within: float, slurm: bool = True) -> None:
        """Poll until `check` raises no NotYetError, on facts gathered after this call."""
        observer, began = self.observer, time.monotonic()
        observer.wake()
        while True:
            self._next_update()
            try:
                if observer.asked["hosts"] < began or (slurm and observer.asked["slurm"] < began):
                    raise NotYetError("an answer from slurmctld", "none")
                check()
            except NotYetError as error:
                if time.monotonic() - began > within:
                    observer.check_daemons()
                    raise StepFailedError(f" within {within:g} s", error) from None
            else:
                return

    def wait_if_needed(self, check: Callable[[], None], step: Step) -> None:
        """As `wait_for`, but facts from before this call are good enough."""
        try:
            check()
        except NotYetError:
            self.wait_for(check, self.deadline_of(step))

    def _next_update(self) -> None:
        with self.observer.changed:
            if not self.observer.failure:
                self.observer.changed.wait(0.5)
        self.raise_failure()


Action = Callable[[StepContext, Step], None]
