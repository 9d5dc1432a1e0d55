"""A log's jobs in a temporary file, so that a report needs only a few of them in memory."""

import dataclasses
import functools
import itertools
import marshal
import operator
import weakref
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import Any, Concatenate, ParamSpec, TypeVar, cast

from slurm_releasable.report.disk_sort import temporary_database, writing_temporary_file
from slurm_releasable.report.model import Charge, JobHistory, Run, Span

_P = ParamSpec("_P")
_T = TypeVar("_T")
_BATCH = 200
_NAMES = [field.name for field in dataclasses.fields(JobHistory)]
_SPANS, _CHARGES = _NAMES.index("spans"), _NAMES.index("charges")
_values = operator.attrgetter(*_NAMES)


def flattened(job: JobHistory) -> list[Any]:
    """Plain values, which load several times faster than pickled objects."""
    row = list(_values(job))
    row[_SPANS] = [(span.activity, span.start, span.end) for span in job.spans]
    row[_CHARGES] = None if job.charges is None else list(map(tuple, job.charges))
    return row


def restored(row: list[Any]) -> JobHistory:
    row[_SPANS] = list(itertools.starmap(Span, row[_SPANS]))
    row[_CHARGES] = row[_CHARGES] and list(map(Charge._make, row[_CHARGES]))
    return JobHistory(*row)


class JobStore(Collection[JobHistory]):
    """Each pass reads the jobs anew, so a change to one of them is lost."""

    def __init__(self, jobs: Iterable[JobHistory]) -> None:
        self.figures: dict[object, Any] = {}
        """See once_for_stored_jobs."""
        self._count = 0
        self._database = temporary_database()
        weakref.finalize(self, self._database.close)
        rows = map(flattened, jobs)
        with writing_temporary_file():
            self._database.execute("CREATE TABLE batches (jobs)")
            while batch := list(itertools.islice(rows, _BATCH)):
                self._count += len(batch)
                self._database.execute("INSERT INTO batches VALUES (?)", [marshal.dumps(batch)])
            self._database.commit()

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[JobHistory]:
        for (batch,) in self._database.execute("SELECT jobs FROM batches ORDER BY rowid"):
            yield from map(restored, marshal.loads(batch))

    def __contains__(self, job: object) -> bool:
        return any(job == each for each in self)


def once_for_stored_jobs(
    figure: Callable[Concatenate[Run, _P], _T],
) -> Callable[Concatenate[Run, _P], _T]:
    """Several outputs show the same figures, and stored jobs do not change in between."""

    @functools.wraps(figure)
    def remembered(run: Run, /, *args: _P.args, **kwargs: _P.kwargs) -> _T:
        known = run.jobs.figures if isinstance(run.jobs, JobStore) else {}
        if (key := (figure, args, *kwargs.items())) not in known:
            known[key] = figure(run, *args, **kwargs)
        return cast(_T, known[key])

    return remembered
