"""Find jobs by the names that steps give them."""

import re
from dataclasses import dataclass

from slurm_releasable.scenario.history import History
from slurm_releasable.scenario.references import split_part
from slurm_releasable.scenario.snapshot import Job
from slurm_releasable.scenario.yaml_text import PLACEHOLDER


@dataclass(frozen=True)
class Submission:
    time: float
    """By the cluster's clock."""
    id: int | None = None
    """None for a job that is found by its name in Slurm."""
    runs_solver: bool = False


def _family(job: Job) -> int:
    return int(job.fields.get("ArrayJobId") or job.fields.get("HetJobId") or job.id)


def task_numbers(job: Job) -> list[int]:
    """An array's pending tasks share one record."""
    ranges = re.findall(
        r"(\d+)(?:-(\d+)(?::(\d+))?)?", job.fields.get("ArrayTaskId", "").split("%")[0]
    )
    return [n for a, b, step in ranges for n in range(int(a), int(b or a) + 1, int(step or 1))]


class JobNames:
    """A name that is used again means the latest such job."""

    def __init__(self, history: History) -> None:
        self._history = history
        self.submissions: dict[str, Submission] = {}
        self.announced: set[str] = set()
        """Names that earlier steps gave, whether or not Slurm has shown their jobs yet."""

    def _id(self, name: str) -> int | None:
        submission = self.submissions.get(name)
        if submission and submission.id:
            return submission.id
        earliest = int(submission.time) - 1 if submission else 0
        named = [job for job in self._history.jobs.values() if job.name == name]
        recent = (job for job in named if int(job.fields["SubmitTime"]) >= earliest)
        return max(map(_family, recent), default=int(name) if name.isdigit() else None)

    def _split(self, reference: str) -> tuple[str, int | None, int | None]:
        return (reference, None, None) if self._id(reference) else split_part(reference)

    def submission(self, reference: str) -> Submission | None:
        return self.submissions.get(self._split(reference)[0])

    def jobs(self, reference: str) -> list[Job]:
        """Every task of an array and component of a job, unless the reference picks one."""
        name, task, component = self._split(reference)
        number = self._id(name)
        jobs = [job for job in self._history.jobs.values() if number in (job.id, _family(job))]
        if task is not None:
            return [job for job in jobs if task in task_numbers(job)]
        if component is not None:
            return [job for job in jobs if job.fields.get("HetJobOffset") == str(component)]
        return jobs

    def ids(self, reference: str) -> set[int]:
        return {job.id for job in self.jobs(reference)}

    def unseen(self, text: str) -> list[str]:
        """The `<name>`s that `fill` cannot replace yet, but will."""
        names = PLACEHOLDER.findall(self.fill(text))
        return [name for name in names if self.announced & {name, split_part(name)[0]}]

    def fill(self, text: str) -> str:
        """Put each job's id, as Slurm's commands take it, in place of its `<name>`."""

        def job_id(found: re.Match[str]) -> str:
            name = self._split(found[1])[0]
            number = self._id(name)
            return f"{number}{found[1].removeprefix(name)}" if number else found[0]

        return PLACEHOLDER.sub(job_id, text)
