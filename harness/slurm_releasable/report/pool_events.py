"""What the event log says of the pools: their sizes, the license servers and the owners."""

from slurm_releasable.report.model import Run, ServerAnswer, ShareChange
from slurm_releasable.slurm.events import Event


class PoolFollower:
    """Takes events in order of time, and fills `run` with times since the epoch."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._outside: dict[str, int] = {}
        self._owners: dict[str, dict[str, ShareChange]] = {}

    def add(self, event: Event) -> None:
        if not event.resource:
            return
        if event.event == "load" and event.count is not None:
            self._run.pools[event.resource] = event.count
            self._forget_owners(event.resource, event.time)
        elif event.event == "server":
            self._answered(event.resource, event)
        elif event.event == "share" and (account := event.text("account")):
            pool = event.whole("pool")
            pool = self._run.pools.get(event.resource, 0) if pool is None else pool
            parent = event.text("parent") or None
            change = ShareChange(event.time, event.resource, account, parent, event.count, pool)
            self._owners.setdefault(event.resource, {})[account] = change
            self._run.shares.append(change)

    def _answered(self, resource: str, event: Event) -> None:
        failed, outside = bool(event.text("problem")), event.whole("outside")
        if outside is None or failed:
            outside = self._outside.get(resource, outside or 0)
        self._outside[resource] = outside
        self._run.answers.append(ServerAnswer(event.time, resource, outside, failed))

    def _forget_owners(self, resource: str, time: float) -> None:
        """A load lists anew the accounts that still own a share."""
        owners = self._owners.get(resource, {})
        for account in [name for name, change in owners.items() if change.time < time]:
            self._run.shares.append(owners.pop(account)._replace(time=time, share=None))
