"""The plugin's event log. docs/formats.md defines it."""

import json
import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from slurm_releasable.errors import InputError
from slurm_releasable.slurm.text import PathLike, read_lines

VERSION = 1
_FIELD_TYPES = {"job": int, "resource": str, "count": int, "cause": str, "other": int, "phase": str}

OnSkip = Callable[[int, str], None]


@dataclass(slots=True)
class Event:
    """One line. `fields` is the whole object, for what only some events have."""

    time: float
    event: str
    job: int | None = None
    resource: str | None = None
    count: int | None = None
    cause: str | None = None
    other: int | None = None
    phase: str | None = None
    fields: dict[str, Any] = field(default_factory=dict)
    line: int = 0

    @property
    def action(self) -> str | None:
        """What a rollback did to the preemptor: requeue, suspend, or in earlier logs cancel."""
        action = self.fields.get("action")
        return action if isinstance(action, str) else None

    def text(self, key: str) -> str:
        """A further field, or "" if the line has no such text."""
        value = self.fields.get(key)
        return value if isinstance(value, str) else ""

    def number(self, key: str) -> float | None:
        """A further field, or None if the line has no such count or time."""
        value = self.fields.get(key)
        return value if isinstance(value, int | float) and 0 <= value < 1e11 else None

    def whole(self, key: str) -> int | None:
        value = self.number(key)
        return None if value is None else int(value)


def read_events(path: PathLike, on_skip: OnSkip | None = None) -> Iterator[Event]:
    """Stream a log, plain or gzipped.

    A torn last line is left out. Any other bad line is an InputError, unless `on_skip` is given:
    that is called with the line number and the cause of each line left out.
    """
    return events_in_lines(read_lines(path), path, on_skip)


def parse_events(
    text: str, name: str = "event log", on_skip: OnSkip | None = None
) -> Iterator[Event]:
    """As `read_events`, from a string."""
    *whole, last = text.split("\n")
    lines = enumerate([*(line + "\n" for line in whole), last], 1)
    return events_in_lines(lines, name, on_skip)


def events_in_lines(
    lines: Iterable[tuple[int, str]], name: PathLike, on_skip: OnSkip | None
) -> Iterator[Event]:
    for number, line in lines:
        # logrotate's copytruncate can leave a run of zero bytes before a line.
        text = line.strip("\0\x1a\ufeff \t\r\n")
        if not text:
            continue
        try:
            event = _event(text, number)
        except ValueError as error:
            torn = not line.endswith("\n") and text.startswith("{") and not text.endswith("}")
            if on_skip:
                on_skip(number, "the last line is cut short" if torn else str(error))
            elif not torn:
                raise InputError(str(error), name, number) from None
        else:
            yield event


def _event(text: str, number: int) -> Event:
    try:
        fields = json.loads(text)
    except (ValueError, RecursionError):
        raise ValueError("not an event: the line is not JSON") from None
    if not isinstance(fields, dict) or not isinstance(fields.get("event"), str):
        raise ValueError('not an event: the line has no "event"')
    if fields.get("v") != VERSION:
        raise ValueError(f"the event has version {fields.get('v')!r}; this reads {VERSION}")
    time = fields.get("time")
    if not isinstance(time, int | float) or abs(time) > 1e11 or not math.isfinite(time):
        raise ValueError('the event\'s "time" is not seconds since the epoch')
    for key, kind in _FIELD_TYPES.items():
        if fields.get(key) is not None and type(fields[key]) is not kind:
            raise ValueError(
                f'the event\'s "{key}" is not {"text" if kind is str else "a whole number"}'
            )
    if not 0 <= (fields.get("count") or 0) < 1e11:
        raise ValueError('the event\'s "count" is not a number of tokens')
    return event_of(fields, number)


def event_of(fields: dict[str, Any], line: int = 0) -> Event:
    """From the `fields` of an event that has been checked."""
    job, resource, count, cause, other, phase = map(fields.get, _FIELD_TYPES)
    time, name = float(fields["time"]), fields["event"]
    return Event(time, name, job, resource, count, cause, other, phase, fields, line)
