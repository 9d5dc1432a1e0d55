"""What slurmctld's log tells the checker: who ended a job, and whether anyone asked for that."""

import re
from dataclasses import dataclass, field

from slurm_releasable.scenario.snapshot import Job

# A task of an array is written 12_3(15), and a component 12+1(13). The last number is its id.
_JOB = r"JobId=(?:\d+[_+][^\s(]+\()?(\d+)"
_KILLED = re.compile(rf"job_signal: 9 of \w+ {_JOB}")
_TIMED_OUT = re.compile(rf"(?:Time limit exhausted|Reservation ended) for {_JOB}")
_KILL_EXPLAINED = re.compile(r"(?:REQUEST_KILL_JOB|prolog_slurmctld) JobId=(\d+)")
_LIMIT_SET = re.compile(rf"setting time_limit to \d+ for {_JOB}")
_RESERVATION_SET = re.compile(r"Updated reservation=(\S+)")


@dataclass
class ControllerLog:
    """A line that blames needs at least the log level of the line that would excuse it."""

    broken_invariants: list[str] = field(default_factory=list)
    _killed: set[str] = field(default_factory=set)
    _kills_explained: set[str] = field(default_factory=set)
    _kill_by_filter: bool = False
    _timed_out: set[str] = field(default_factory=set)
    _limits_set: set[str] = field(default_factory=set)
    _reservations_set: set[str] = field(default_factory=set)

    def add(self, text: str) -> None:
        lines = text.splitlines()
        self.broken_invariants += [line for line in lines if "releasable: invariant broken" in line]
        self._killed.update(_KILLED.findall(text))
        self._kills_explained.update(_KILL_EXPLAINED.findall(text))
        self._kill_by_filter |= "REQUEST_KILL_JOBS" in text
        self._timed_out.update(_TIMED_OUT.findall(text))
        self._limits_set.update(_LIMIT_SET.findall(text))
        self._reservations_set.update(_RESERVATION_SET.findall(text))

    def killed_unasked(self, job: Job) -> bool:
        names = {str(job.id), job.fields.get("ArrayJobId"), job.fields.get("HetJobId")}
        explained = self._kill_by_filter or names & self._kills_explained
        return str(job.id) in self._killed and not explained

    def timed_out_unasked(self, job: Job) -> bool:
        """It met a deadline that no operator had moved."""
        return (
            str(job.id) in self._timed_out - self._limits_set
            and job.fields.get("Reservation") not in self._reservations_set
        )
