"""Follow the files that the daemons and the jobs write."""

from collections.abc import Iterable, Iterator
from pathlib import Path


class Tail:
    """The whole lines that were added to a file since the last look."""

    def __init__(self, path: str) -> None:
        Path(path).touch()
        self._path, self._offset = Path(path), 0

    def lines(self) -> list[str]:
        with self._path.open("rb") as file:
            file.seek(self._offset)
            data = file.read()
        data = data[: data.rfind(b"\n") + 1]
        self._offset += len(data)
        return data.decode(errors="replace").splitlines()


class JobLog:
    """When each job's process began, stopped, continued and ended.

    A fast clock leaves milliseconds between SIGTSTP and SIGSTOP. A job that gets no CPU in those
    can log its stop only once it is continued, so the kernel is asked as well.
    """

    def __init__(self) -> None:
        self._tail = Tail("jobs.log")
        self._last: dict[int, tuple[str, float]] = {}

    def marks(self, suspended: Iterable[int] = ()) -> Iterator[tuple[int, str, float]]:
        """The new ones, as job, mark and real time. Slurm calls the `suspended` jobs so."""
        # This comes first, so that the log has all that such a job did before its stop.
        stops = {index: _stopped_at(index) for index in suspended if self._working_since(index)}
        for index, what, real in map(str.split, self._tail.lines()):
            if what != "stop" or self._working_since(int(index)):
                yield self._mark(int(index), what, float(real))
        for job, stopped_at in stops.items():
            if stopped_at and (since := self._working_since(job)) and since <= stopped_at:
                yield self._mark(job, "stop", stopped_at)

    def _working_since(self, index: int) -> float | None:
        what, real = self._last.get(index, ("", 0))
        return real if what in ("begin", "continue") else None

    def _mark(self, index: int, what: str, real: float) -> tuple[int, str, float]:
        self._last[index] = what, real
        return index, what, real


def _stopped_at(index: int) -> float | None:
    """The end of the job's work so far, if the kernel has its process stopped."""
    try:
        pid, counted = Path(f"begun/{index}").read_text().split()
        state = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0]
        return float(counted) if state == "T" else None
    except (OSError, ValueError, IndexError):
        return None
