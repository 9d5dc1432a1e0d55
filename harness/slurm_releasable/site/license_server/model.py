"""What a license server reports, whatever its format."""

import difflib
from dataclasses import asdict, dataclass, field
from typing import Any

from slurm_releasable.errors import CheckFailedError, InputError

UP = "up"
SERVER_DOWN = "server down"
VENDOR_DOWN = "vendor daemon down"
NO_ANSWER = "no answer"
NO_COUNT = "no count"
# Stands for the counts of an uncounted feature: more than any job can ask for.
UNCOUNTED = 2**31 - 1


class ServerUnavailableError(CheckFailedError):
    """The server is down, hangs, or cannot count the feature."""

    def __init__(self, status: str, detail: str) -> None:
        self.status = status
        super().__init__(f"{status}: {detail}")


@dataclass
class Holder:
    """One checkout. `server` (PORT@HOST) and `handle` are what a removal tool asks for."""

    user: str
    host: str
    count: int
    handle: str | None = None
    server: str | None = None
    display: str | None = None
    pid: int | None = None
    # In the server's own words.
    start: str | None = None


@dataclass
class Pool:
    """One listing of a feature. `total` is None when it is uncounted."""

    name: str
    total: int | None = None
    in_use: int = 0
    reserved: int = 0
    queued: int = 0
    # Tokens that are not in use here, yet not free: idle reservations, or a shared pool's.
    withheld: int = 0
    holders: list[Holder] = field(default_factory=list)
    # The checkouts of other features that draw on the same tokens.
    sharers: list[Holder] = field(default_factory=list)
    # It has no count of its own, and is not uncounted: it checks out other features.
    token_based: bool = False

    @property
    def free(self) -> int:
        return max(0, (self.total or 0) - self.in_use - self.withheld)


@dataclass(frozen=True)
class Feature:
    """A feature's pools, added up. The three counts are None if it is uncounted or token-based."""

    name: str
    total: int | None
    in_use: int | None
    free: int | None
    reserved: int
    queued: int
    holders: list[Holder]
    # Every checkout that takes from `total`, under whatever feature the server lists it.
    checkouts: list[Holder]
    token_based: bool

    def total_and_free(self) -> tuple[int, int]:
        """To decide by. An uncounted feature has enough for any job."""
        if self.token_based:
            raise ServerUnavailableError(
                NO_COUNT,
                f"{self.name} is token-based, with no count of its own; "
                "name the feature whose tokens it takes",
            )
        if self.total is None or self.free is None:
            return UNCOUNTED, UNCOUNTED
        return self.total, self.free

    def as_json(self) -> dict[str, Any]:
        hidden = ("name", "checkouts")
        return {key: value for key, value in asdict(self).items() if key not in hidden}


@dataclass
class Report:
    """`faults` has (status, the server's words); `errors` has features listed without a count."""

    format: str
    pools: list[Pool] = field(default_factory=list)
    faults: list[tuple[str, str]] = field(default_factory=list)
    errors: dict[str, str] = field(default_factory=dict)
    # When the utility says that it ran, in its own words.
    clock: str | None = None

    def features(self) -> dict[str, Feature]:
        pools_by_name: dict[str, list[Pool]] = {}
        for pool in self.pools:
            pools_by_name.setdefault(pool.name, []).append(pool)
        return {name: _feature(name, pools) for name, pools in pools_by_name.items()}

    def without_count(self) -> dict[str, str]:
        """The features that no listing gives a count for, each with the reason."""
        counted = {pool.name for pool in self.pools}
        return {name: error for name, error in self.errors.items() if name not in counted}

    def feature(self, name: str) -> Feature:
        """Letter case is ignored unless that is ambiguous, as Slurm lowers remote names."""
        features = self.features()
        alike = [known for known in features if known.lower() == name.lower()]
        if name in features or len(alike) == 1:
            return features[name if name in features else alike[0]]
        for known, error in self.errors.items():
            if known.lower() == name.lower():
                raise ServerUnavailableError(NO_COUNT, f"{known}: {error}")
        if self.faults:
            status, words = self.faults[0]
            raise ServerUnavailableError(status, f"{name} is not listed, and: {words}")
        names = {known.lower(): known for known in [*features, *self.errors]}
        close = difflib.get_close_matches(name.lower(), names, 3, 0.5) or list(names)[:8]
        nearest = alike or [names[each] for each in close]
        hint = f"; it has {', '.join(nearest)}" if nearest else ""
        raise InputError(f"the server lists no feature {name!r}{hint}")


def _feature(name: str, pools: list[Pool]) -> Feature:
    # An uncounted pool is locked to some host, so it adds nothing to a floating one beside it.
    counted = [pool for pool in pools if pool.total is not None]
    return Feature(
        name,
        total=sum(pool.total or 0 for pool in counted) if counted else None,
        in_use=sum(pool.in_use for pool in counted) if counted else None,
        free=sum(pool.free for pool in counted) if counted else None,
        reserved=sum(pool.reserved for pool in pools),
        queued=sum(pool.queued for pool in pools),
        holders=[holder for pool in pools for holder in pool.holders],
        checkouts=[each for pool in counted or pools for each in pool.holders + pool.sharers],
        token_based=not counted and any(pool.token_based for pool in pools),
    )
