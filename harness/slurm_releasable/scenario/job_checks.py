"""What `expect` can say of a job."""

from collections.abc import Callable
from typing import Any

from slurm_releasable.cluster.config import feature_name
from slurm_releasable.scenario.history import History
from slurm_releasable.scenario.job_names import JobNames, task_numbers
from slurm_releasable.scenario.snapshot import Job
from slurm_releasable.scenario.values import (
    NotYetError,
    as_list,
    check_amount,
    check_choice,
    check_text,
)
from slurm_releasable.slurm.hostlist import expand_hosts, fold_hosts

_RECENT_SECONDS = 3.0
_STATES = {"held": "CONFIGURING"}
_WITHOUT_SLURM = {"processes", "holds", "stops", "work", "solvers"}


def needs_slurm(wanted: Any) -> bool:
    return not isinstance(wanted, dict) or not _WITHOUT_SLURM.issuperset(wanted)


def measure(
    name: str, reference: str, job: Job, history: History, job_names: JobNames
) -> float | None:
    """One of a job's numbers. `wait` is from its submission to its first process."""
    if name == "wait":
        submission, began = job_names.submission(reference), history.first_ran.get(job.id)
        submitted = submission.time if submission else float(job.fields["SubmitTime"])
        return None if began is None else max(0.0, began - submitted)
    if name == "solvers":
        return sum(bool(run.progressed) and not run.outcome for run in history.current_solvers(job))
    if name == "stops":
        return history.stops(job.id)
    if name == "restarts":
        return job.restarts
    return history.work(job) if name == "work" else history.lost_work(job)


class JobChecks:
    """Each check raises NotYetError. A solver's progress counts only if it came after `since`."""

    def __init__(
        self, history: History, job_names: JobNames, since: float, read: Callable[[str], str | None]
    ) -> None:
        self._history = history
        self._job_names = job_names
        self._since = since
        self._read = read

    def check(self, reference: str, wanted: Any) -> None:
        tests = dict(wanted) if isinstance(wanted, dict) else {"is": wanted}
        jobs = self._job_names.jobs(reference)
        if not jobs:
            raise NotYetError(f"a job {reference}", "none in the queue")
        count, fitting = tests.pop("count", None), 0
        for job in jobs:
            try:
                for key, value in tests.items():
                    self._check_one(reference, job, key, value)
            except NotYetError:
                if count is None:
                    raise
            else:
                fitting += len(task_numbers(job)) or 1
        if count is not None:
            check_amount(f"the number of such tasks of {reference}", count, fitting)

    def _check_one(self, name: str, job: Job, key: str, wanted: Any) -> None:
        what = f"{name}'s {key}"
        if key == "is":
            if not any(self._is(name, job, word) for word in as_list(wanted)):
                raise NotYetError(
                    f"{name} to be {' or '.join(as_list(wanted))}", self._describe(job)
                )
        elif key == "state":
            check_choice(what, wanted, self._state(job))
        elif key == "phase":
            check_choice(what, wanted, job.phase)
        elif key == "processes":
            check_choice(what, wanted, self._processes(job))
        elif key == "reason":
            # scontrol prints the spaces of a reason as underscores.
            reason = job.fields.get("Reason", "")
            check_text(what, wanted, reason if " " in reason else reason.replace("_", " "))
        elif key == "nodes":
            listed = job.fields.get("NodeList", "").replace("(null)", "")
            check_choice(what, fold_hosts(expand_hosts(wanted)), listed or "none")
        elif key == "output":
            check_text(what, wanted, self._read(job.fields.get("StdOut", "")) or "")
        elif key == "fields":
            for field, test in wanted.items():
                check_text(f"{name}'s {field}", test, job.fields.get(field, ""))
        elif key == "holds":
            for feature, count in wanted.items():
                held = self._history.checked_out(feature_name(feature), job.id)
                check_amount(f"{name}'s {feature} at the license server", count, held)
        elif key == "record":
            self._check_record(name, job, wanted)
        else:
            check_amount(what, wanted, measure(key, name, job, self._history, self._job_names))

    def _check_record(self, name: str, job: Job, wanted: dict[str, Any]) -> None:
        record = job.record
        if not record:
            raise NotYetError(f"{name} to have a record", repr(job.fields.get("SystemComment", "")))
        for key, value in wanted.items():
            what = f"`{key}` in {name}'s record"
            if key in ("for", "from"):
                named = {n for each in as_list(value) for n in self._job_names.ids(each)}
                listed = {record.for_job} if key == "for" else set(record.from_jobs)
                if not (listed <= named if key == "for" else listed == named):
                    raise NotYetError(f"{what} to be {value}", record.fields.get(key, "none"))
            elif key == "tokens":
                tokens = {feature_name(each): count for each, count in record.tokens.items()}
                for feature, count in value.items():
                    check_amount(
                        f"{feature} of {what}", count, tokens.get(feature_name(feature), 0)
                    )
            elif key in ("suspends", "rollbacks", "swapped"):
                check_amount(what, value, getattr(record, key))
            elif key == "note":
                check_text(what, value, record.note or "")
            else:
                check_choice(what, value, record.fields.get(key, "none"))

    def _state(self, job: Job) -> str:
        return job.state if job.ended or job.id in self._history.slurm.jobs else "UNKNOWN"

    def _processes(self, job: Job) -> str:
        running, stopped = self._history.processes(job.id)
        if running and stopped:
            return f"{running} running and {stopped} stopped"
        return "running" if running else "stopped" if stopped else "none"

    def _is_idle(self, job: Job) -> bool:
        """Whether a solver that should be working is not."""
        recent = max(self._since, self._history.now - _RECENT_SECONDS)
        runs = self._history.current_solvers(job)
        return any(run.progressed < recent for run in runs if not run.outcome)

    def _is(self, name: str, job: Job, word: str) -> bool:
        processes = self._processes(job)
        if word == "ended":
            return job.ended and processes == "none"
        if self._state(job) != _STATES.get(word, word.upper()):
            return False
        if word != "running":
            return processes == ("stopped" if word == "suspended" else "none")
        submission = self._job_names.submission(name)
        leads = job.fields.get("HetJobOffset", "0") == "0"
        if not leads and processes == "none":  # only the first component runs the script
            return True
        if submission and submission.runs_solver and leads:
            started = bool(self._history.current_solvers(job))
            return started and processes == "running" and not self._is_idle(job)
        return processes == "running" and not self._is_idle(job)

    def _describe(self, job: Job) -> str:
        parts = [f"job {job.id} {self._state(job)}", f"processes: {self._processes(job)}"]
        if job.fields.get("Reason", "None") != "None":
            parts.append(f"reason: {job.fields['Reason']}")
        if job.record:
            parts.append(f"phase: {job.phase}")
        if job.state == "RUNNING" and self._is_idle(job):
            parts.append("its solver makes no progress")
        elif job.state == "RUNNING" and not self._history.current_solvers(job):
            parts.append("no solver has started in it")
        return ", ".join(parts)
