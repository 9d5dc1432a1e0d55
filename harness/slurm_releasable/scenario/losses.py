"""Find a job that a handover has cost its run.

Jobs also end badly by their own doing, or a scenario's. So each rule needs evidence that
points at the handover, and a job that has lived through a fault is not judged.
"""

import re
from collections.abc import Iterator

from slurm_releasable.cluster.config import feature_name
from slurm_releasable.scenario.history import History
from slurm_releasable.scenario.holdings import Holdings
from slurm_releasable.scenario.rules import Rules
from slurm_releasable.scenario.server_pools import ServerPools
from slurm_releasable.scenario.snapshot import ALLOCATED, Job
from slurm_releasable.scenario.suspicion import Suspicion
from slurm_releasable.slurm.duration import parse_duration

_REFUSED_STEP = re.compile(r"(?m)^srun: error: .*(credential|Task launch for \S+ failed).*")
# Time for the logs to catch up with the queue, and for a refusal to show as an over-grant.
_EVIDENCE_SECONDS = 3.0
_ROUNDING_SECONDS = 10.0


class Losses:
    def __init__(self, history: History, rules: Rules, server: ServerPools) -> None:
        self._history = history
        self._rules = rules
        self._server = server
        self._holdings = Holdings(history, rules)
        self._faulted: set[int] = set()
        self._launched: set[int] = set()
        self._early_launches: dict[int, str] = {}

    def note_fault(self) -> None:
        self._faulted.update(job.id for job in self._history.slurm.jobs.values() if not job.ended)

    def suspicions(self) -> Iterator[Suspicion]:
        history = self._history
        for job in history.slurm.in_state(*ALLOCATED):
            if not all(map(history.slurm.is_healthy, job.nodes)) and job.state != "CONFIGURING":
                self._faulted.add(job.id)
        for number in history.preemptors.keys() & history.first_ran.keys() - self._launched:
            if number in history.jobs:
                self._launched.add(number)
                self._check_launch(history.jobs[number])
        found = dict(self._early_launches)
        for number in (history.victims | history.preemptors.keys()) - self._faulted:
            if number in history.jobs and (evidence := self._bad_end(history.jobs[number])):
                found[number] = evidence
        for number, evidence in found.items():
            yield Suspicion(("lost", number), "lost", _EVIDENCE_SECONDS, evidence)

    def _bad_end(self, job: Job) -> str | None:
        history = self._history
        is_victim = job.id in history.victims
        who = f"{job}, a {'victim' if is_victim else 'preemptor'},"
        if job.state == "CANCELLED" and history.log.killed_unasked(job):
            return f"{who} was cancelled, and nobody had asked for that"
        if not is_victim:
            return None
        if job.state == "TIMEOUT" and history.log.timed_out_unasked(job):
            ran, limit = self._run_seconds(job), self._time_limit(job)
            # Slurm counts each suspension in whole seconds.
            if ran + _ROUNDING_SECONDS + history.stops(job.id) < limit:
                return f"{who} timed out after running for {ran:.0f} s, short of its time limit"
        if job.state == "PREEMPTED" and history.policy.suspends(job):
            return f"{who} was killed as preempted, though its PreemptMode is SUSPEND"
        if job.state == "FAILED" and (
            line := _REFUSED_STEP.search(history.outputs.get(job.id, ""))
        ):
            return f"{who} failed after Slurm refused it a step: {line[0]}"
        return None

    def _run_seconds(self, job: Job) -> float:
        return job.time("EndTime") - job.started - self._history.stopped_seconds(job)

    @staticmethod
    def _time_limit(job: Job) -> float:
        try:
            return parse_duration(job.fields["TimeLimit"]) or float("inf")
        except ValueError:  # Partition_Limit
            return 0

    def _check_launch(self, job: Job) -> None:
        """Only a Server or a CountProgram can show the plugin a stopped solver's checkouts."""
        history = self._history
        victims = sorted(history.preemptors[job.id])
        stopped = [each for each in victims if history.processes(each)[0] == 0]
        tokens = self._holdings.releasable(job)
        for resource in {pool.resource for pool in tokens}:
            settings = self._rules.settings(resource) or {}
            asked = self._rules.server_feature(resource)
            feature = asked or feature_name(resource)
            can_tell = settings.get("countprogram") or (asked and not self._server.may_mislead)
            proceeds = settings.get("onreleasefailure", "").lower() == "proceed"
            if proceeds or not can_tell or feature not in self._rules.served:
                continue
            needs = sum(count for pool, count in tokens.items() if pool.resource == resource)
            others = history.checked_out(feature) - history.checked_out(feature, job.id)
            kept = sum(history.checked_out(feature, each) for each in stopped)
            if kept and needs + others > self._rules.served[feature]:
                evidence = (
                    f"{job} was launched while its stopped victims still had {kept} {feature}"
                )
                self._early_launches[job.id] = evidence
