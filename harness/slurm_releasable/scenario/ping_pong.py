"""Find two jobs that suspend each other in turn, though nothing else has changed."""

import collections

from slurm_releasable.scenario.history import VICTIM_CAUSES, History

_CHANGES = {"start", "end", "load", "share", "server", "use", "rollback", "warning"}


class PingPong:
    """One turn each can be right: an operator may change a rank, which the event log lacks."""

    def __init__(self, history: History) -> None:
        self._history = history
        self._read = 0
        self._suspensions: dict[str | None, collections.Counter[tuple[int, int]]]
        self._suspensions = collections.defaultdict(collections.Counter)

    def evidence(self) -> str | None:
        events, self._read = self._history.events[self._read :], len(self._history.events)
        for event in events:
            counts, other = self._suspensions[event.resource], event.fields.get("other")
            if event.event in _CHANGES or event.cause == "operator":
                counts.clear()
            elif event.event == "drain" and event.cause in VICTIM_CAUSES and event.job and other:
                counts[event.job, other] += 1
                if counts[event.job, other] > 1 and counts[other, event.job]:
                    return f"jobs {event.job} and {other} suspend each other for {event.resource}"
        return None
