"""The plugin's own figures, which it keeps in StateSaveLocation. docs/formats.md defines them."""

import json
import types
import typing
from dataclasses import MISSING, dataclass, field, fields, is_dataclass
from functools import cache
from pathlib import Path
from typing import Any

from slurm_releasable.errors import InputError

VERSION = 1
NAME = "releasable_status.json"
MAX_BYTES = 64 * 1024 * 1024


@dataclass(frozen=True)
class Histogram:
    """Each bucket is its upper bound and the count up to there."""

    buckets: list[tuple[float, int]]
    sum: float
    count: int


@dataclass(frozen=True)
class Counters:
    handovers: int
    rollbacks: dict[str, int]
    hook_failures: dict[str, int]
    broken_invariants: int
    handover_seconds: Histogram


@dataclass(frozen=True)
class OutsideCheckout:
    user: str
    host: str
    count: int


@dataclass(frozen=True)
class JobUse:
    """A job whose checkouts differ from its request."""

    job: int
    requested: int
    checked_out: int
    charged: int
    idle_token_seconds: float | None = None


@dataclass(frozen=True)
class ServerView:
    """The counts are those of the last answer, and 0 while `answered` is None."""

    name: str
    feature: str
    answered: float | None
    problem: str | None
    total: int
    free: int
    queued: int
    outside: int
    room: int
    headroom: int
    outside_checkouts: list[OutsideCheckout] = field(default_factory=list)
    jobs: list[JobUse] = field(default_factory=list)


@dataclass(frozen=True)
class OwnerUse:
    """`parent` is the nearest owner above it. `used` includes sub-accounts."""

    account: str
    parent: str | None
    exists: bool
    share: int
    used: int


@dataclass(frozen=True)
class ResourceView:
    """`pool` is what the shares are cut from, and `used` is all use of it."""

    resource: str
    server: ServerView | None = None
    pool: int = 0
    used: int = 0
    owners: list[OwnerUse] = field(default_factory=list)


@dataclass(frozen=True)
class StatusFile:
    time: float
    started: float
    counters: Counters
    resources: list[ResourceView]


def read_status_file(folder: Path) -> StatusFile:
    """Raises OSError if the caller cannot read the file, and InputError if it is unusable."""
    with (folder / NAME).open("rb") as file:
        return parse_status_file(file.read(MAX_BYTES + 1), folder / NAME)


def parse_status_file(data: bytes, path: Path) -> StatusFile:
    if len(data) > MAX_BYTES:
        raise InputError(f"the status file is over the limit of {MAX_BYTES:,} bytes", path)
    try:
        document = json.loads(data.decode(errors="replace"))
        if (version := _typed(dict[str, Any], document, "it").get("version")) != VERSION:
            cause = f"the status file has version {version!s:.20}; this program reads {VERSION}"
            raise InputError(cause, path)
        return typing.cast(StatusFile, _typed(StatusFile, document, "it"))
    except (ValueError, RecursionError) as error:
        raise InputError(f"the status file is damaged: {error}", path) from None


def _typed(kind: Any, value: Any, key: str) -> Any:
    """A JSON value as an annotation of this module. Keys that it does not know are skipped."""
    origin, parts = typing.get_origin(kind), typing.get_args(kind)
    if origin is types.UnionType:
        return None if value is None else _typed(parts[0], value, key)
    if kind is Any or type(value) is kind or (kind is float and type(value) is int):
        return value
    if origin is list and isinstance(value, list):
        return [_typed(parts[0], each, key) for each in value]
    if origin is tuple and isinstance(value, list) and len(value) == len(parts):
        return tuple(_typed(*pair, key) for pair in zip(parts, value, strict=True))
    if origin is dict and isinstance(value, dict):
        return {name: _typed(parts[1], each, key) for name, each in value.items()}
    if isinstance(kind, type) and is_dataclass(kind) and isinstance(value, dict):
        wanted = [(name, part) for name, part, needed in _keys(kind) if needed or name in value]
        return kind(**{name: _typed(part, value.get(name), name) for name, part in wanted})
    raise ValueError(f"{key} is missing or of the wrong type")


@cache
def _keys(kind: type) -> list[tuple[str, Any, bool]]:
    """Each field's name and type, and whether it must be there."""
    return [
        (each.name, each.type, each.default is MISSING and each.default_factory is MISSING)
        for each in fields(kind)
    ]
