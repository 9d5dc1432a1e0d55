"""A run, rebuilt from the plugin's event log."""

import os
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from slurm_releasable.errors import InputError
from slurm_releasable.report.model import Activity, JobHistory, Preemption, Run, Span
from slurm_releasable.report.totals import tokens_in_use
from slurm_releasable.slurm.events import Event, read_events

_REQUEUE_STATES = {"REQUEUED", "PENDING", "REQUEUE_HOLD"}
_ACTIVITY_AFTER: dict[str, Activity] = {
    "hold": "held",
    "launch": "running",
    "drain": "suspended",
    "release": "suspended",
    "wait": "suspended",
    "resume": "running",
}
_ACTIVITY_BEFORE: dict[str, Activity] = {
    "hold": "held",
    "launch": "held",
    "rollback": "held",
    "drain": "running",
    "end": "running",
    **dict.fromkeys(("release", "wait", "reacquire", "resume"), "suspended"),
}


def run_from_log(path: str | os.PathLike[str], label: str | None = None) -> Run:
    """Damaged lines are left out and counted in the run's notes."""
    damaged: list[tuple[int, str]] = []
    events = list(read_events(path, on_skip=lambda line, cause: damaged.append((line, cause))))
    if damaged and not events:
        raise InputError(damaged[0][1], path, damaged[0][0])
    run = run_from_events(events, label or Path(path).name)
    if damaged:
        line, cause = damaged[0]
        run.notes.append(f"lines skipped: {len(damaged)}; the first, line {line}: {cause}")
    return run


def run_from_events(events: Iterable[Event], label: str) -> Run:
    """Rotated logs may be joined in any order, and may begin or end in the middle of a job."""
    ordered = sorted(events, key=lambda event: event.time)
    if not ordered:
        return Run(label)
    builder = _Builder(label, ordered[0].time)
    for event in ordered:
        builder.add(event)
    return builder.finish(ordered[-1].time)


def _number(event: Event, key: str) -> int | None:
    value = event.fields.get(key)
    return int(value) if isinstance(value, int | float) and 0 <= value < 1e11 else None


class _Builder:
    def __init__(self, label: str, first_time: float) -> None:
        self._run = Run(label)
        self._first_time = first_time
        self._jobs: dict[int, JobHistory] = {}
        self._uses: Counter[int] = Counter()
        self._open: dict[str, tuple[Activity, float]] = {}
        self._cut_off: set[str] = set()
        self._rolled_back: set[str] = set()

    def add(self, event: Event) -> None:
        if event.event == "load" and event.resource and event.count is not None:
            self._run.pools[event.resource] = event.count
        if event.job is None or (event.event != "start" and event.event not in _ACTIVITY_BEFORE):
            return
        job = self._started(event, event.job) if event.event == "start" else self._known(event)
        if event.resource and event.count:
            job.tokens[event.resource] = event.count
        if job.id not in self._open:
            return  # the line for another resource has already ended the job
        activity, since = self._open[job.id]
        if event.event == "hold" and activity == "running":
            self._open[job.id] = ("held", since)
        elif event.event == "rollback" and event.action == "suspend":
            # It keeps its allocation, but has never run: to its user it is still pending.
            self._rolled_back.add(job.id)
            self._move(job, "pending", event.time)
        elif event.event == "end" or event.event == "rollback":
            self._rolled_back.discard(job.id)
            self._end(job, event)
        elif job.id in self._rolled_back and event.event not in ("hold", "launch"):
            return
        elif after := _ACTIVITY_AFTER.get(event.event):
            if event.event == "launch":
                self._rolled_back.discard(job.id)
            if after == "suspended" and activity == "running":
                other = self._jobs[event.other].id if event.other in self._jobs else event.other
                preemptor = None if other is None else str(other)
                cause = event.cause or ""
                self._run.preemptions.append(
                    Preemption(event.time, job.id, preemptor, "suspend", cause)
                )
            # A held job can wait as well, and stays held.
            if after != activity and not (event.event == "wait" and activity == "held"):
                self._move(job, after, event.time)

    def _move(self, job: JobHistory, activity: Activity | None, time: float) -> None:
        previous, since = self._open.pop(job.id)
        job.enter(previous, since, time)
        if activity:
            self._open[job.id] = (activity, time)

    def _new(self, number: int, activity: Activity, since: float) -> JobHistory:
        self._uses[number] += 1
        # Job ids start over when a controller loses its state.
        suffix = f"#{self._uses[number]}" if self._uses[number] > 1 else ""
        job = self._jobs[number] = JobHistory(f"{number}{suffix}", since)
        self._run.jobs.append(job)
        self._open[job.id] = (activity, since)
        return job

    def _started(self, event: Event, number: int) -> JobHistory:
        submit = _number(event, "submit")
        # The log has whole seconds here; a job that started at once did not wait a fraction.
        since = event.time if submit is None or event.time - submit < 1 else submit
        job = self._jobs.get(number)
        if job and job.end is not None and job.state in ("PREEMPTED", "NODE_FAIL"):
            self._open[job.id] = ("pending", job.end)
            job.end = None
            job.lose_work()
        if job is None or job.end is not None:
            job = self._new(number, "pending", since)
        elif job.id in self._cut_off and not job.spans:
            self._cut_off.remove(job.id)  # its hold was only logged ahead of its start
            job.submit = since
            job.enter("pending", since, event.time)
        if self._open[job.id][0] == "pending":
            self._move(job, "running", event.time)
        for key in ("name", "user", "partition", "qos", "account"):
            setattr(job, key, str(event.fields.get(key) or ""))
        job.rank = _number(event, "rank") or 0
        job.cpus = _number(event, "cpus") or 0
        job.time_limit = _number(event, "time_limit")
        return job

    def _known(self, event: Event) -> JobHistory:
        assert event.job is not None
        if event.job not in self._jobs:
            activity = _ACTIVITY_BEFORE[event.event]
            since = event.time if activity == "held" else self._first_time
            self._cut_off.add(self._new(event.job, activity, since).id)
        return self._jobs[event.job]

    def _end(self, job: JobHistory, event: Event) -> None:
        state = str(event.fields.get("state") or "CANCELLED")
        if state in _REQUEUE_STATES or event.action == "requeue":
            self._move(job, "pending", event.time)
            job.lose_work()
        else:
            self._move(job, None, event.time)
            job.state, job.end = state, event.time

    def finish(self, last_time: float) -> Run:
        run = self._run
        for job in run.jobs:
            if job.id in self._open:
                activity = self._open[job.id][0]
                job.state = "CONFIGURING" if activity == "held" else activity.upper()
                self._move(job, None, last_time)
        if self._cut_off:
            run.notes.append(f"jobs that began before the log does: {len(self._cut_off)}")
        for resource in {name for job in run.jobs for name in job.tokens} - run.pools.keys():
            run.pools[resource] = max(used for _, used in tokens_in_use(run, resource) or [(0, 0)])
            run.notes.append(f"the log does not give the pool of {resource}; its peak use is shown")
        ranks = [job.rank for job in run.jobs if job.id not in self._cut_off]
        lowest = min(ranks, default=0)
        # A lender that takes its tokens back is no urgent job.
        preemptors = {each.preemptor for each in run.preemptions if each.cause != "reclaimed"}
        run.origin = origin = min((job.submit for job in run.jobs), default=self._first_time)
        for job in run.jobs:
            job.urgent = job.rank > lowest or job.id in preemptors
            job.submit -= origin
            job.end = None if job.end is None else job.end - origin
            job.spans = [Span(s.activity, s.start - origin, s.end - origin) for s in job.spans]
        run.jobs.sort(key=lambda job: job.submit)
        run.preemptions = [replace(each, time=each.time - origin) for each in run.preemptions]
        return run
