"""releasable.conf, read as src/common/config.c reads it. docs/releasable-conf.md defines it.

A change here needs its twin there: tests/unit/slurm/test_releasable_conf.py compares the two.
"""

import contextlib
import difflib
import stat
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from slurm_releasable.errors import InputError
from slurm_releasable.slurm import releasable_values as values
from slurm_releasable.slurm.conf import Entry
from slurm_releasable.slurm.releasable_syntax import Statement, split_statements
from slurm_releasable.slurm.syntax import OnError, Setting

SELECT_TYPE = "select/cons_tres_releasable"
NODE_HOOKS = ("PreSuspend", "PostResume")
CONTROLLER_HOOKS = ("PostSuspend", "PreResume", "PostCancel", "CountProgram")
PROGRAM_KEYS = (*NODE_HOOKS, *CONTROLLER_HOOKS, "EventProgram", "StatusProgram", "ReaderProgram")
SERVER_KEYS = ("Server", "Feature", "StatusProgram", "PollInterval", "Headroom", "HeadroomFrom")

_MAX_BYTES = 1024 * 1024
_MAX_RESOURCES = 256
_DOWN_NODE_DELAY_WITH_SERVER = 300
_KINDS = {"licensename": "license", "gresname": "gres"}


class Key(NamedTuple):
    read: Callable[[Setting], Any]
    default: object


def _choice(*choices: str) -> Key:
    return Key(partial(values.choice, choices=choices), choices[0])


FILE_KEYS = {
    "Version": Key(values.version, "1"),
    "Mode": _choice("Enforce", "Observe", "Quiesce"),
    "EventLog": Key(values.path, ""),
    "EventProgram": Key(values.path, ""),
    "ReaderProgram": Key(values.path, ""),
}
RESOURCE_KEYS = {
    **dict.fromkeys((*NODE_HOOKS, *CONTROLLER_HOOKS), Key(values.path, "")),
    "ReleaseDelay": Key(values.duration, 0),
    "ReleaseTimeout": Key(partial(values.duration, least=1), 300),
    "HookTimeout": Key(partial(values.duration, least=1), None),
    "DownNodeDelay": Key(partial(values.duration, or_unlimited=True), values.UNLIMITED),
    "MinRunTime": Key(values.duration, 0),
    "MaxSuspends": Key(values.count, values.UNLIMITED),
    "MaxSuspendTime": Key(partial(values.duration, or_unlimited=True), values.UNLIMITED),
    "OnReleaseFailure": _choice("Rollback", "Proceed"),
    "Interactive": _choice("Exempt", "Suspend"),
    "LendMemory": _choice("no", "yes"),
    "Server": Key(values.server, ""),
    "Feature": Key(values.word, ""),
    "StatusProgram": Key(values.path, ""),
    "PollInterval": Key(partial(values.duration, least=1), 30),
    "Headroom": Key(values.number, 0),
    "HeadroomFrom": Key(values.word, ""),
    "Owners": Key(values.owners, ()),
}
_SPELLINGS = {key.lower(): key for key in (*FILE_KEYS, *RESOURCE_KEYS, "LicenseName", "GresName")}


@dataclass(frozen=True)
class Resource(Entry):
    """A LicenseName or GresName line, with DEFAULT lines applied."""

    @property
    def kind(self) -> str:
        """`license` or `gres`."""
        return _KINDS[self.head.key.lower()]

    @property
    def tres(self) -> str:
        """The name in job records and events."""
        return f"{self.kind}/{self.name}"

    @property
    def server(self) -> str | None:
        """The license server that the plugin asks, if any."""
        written = self.effective("Server")
        return None if written in ("", values.NO_SERVER) else str(written)

    @property
    def lacks_server(self) -> bool:
        """Whether the file leaves open how a release is confirmed, so that nothing is lent."""
        return not (self.value("Server") or self.value("CountProgram"))

    @property
    def lends_memory(self) -> bool:
        return bool(self.effective("LendMemory") == "yes")

    @property
    def owners(self) -> tuple[values.Owner, ...]:
        return tuple(self.effective("Owners"))

    def effective(self, key: str) -> Any:
        """What the plugin uses for one of RESOURCE_KEYS. A time is in seconds."""
        if (setting := self.get(key)) and setting.value:
            return RESOURCE_KEYS[key].read(setting)
        if key == "Feature":
            return self.name.rpartition(":")[2].partition("@")[0]
        if key == "DownNodeDelay" and self.server:
            return _DOWN_NODE_DELAY_WITH_SERVER
        if key == "HookTimeout":
            return self.effective("ReleaseTimeout")
        return RESOURCE_KEYS[key].default


@dataclass
class ReleasableConf:
    file: str
    settings: dict[str, Setting] = field(default_factory=dict)
    resources: list[Resource] = field(default_factory=list)

    def get(self, key: str) -> Setting | None:
        return self.settings.get(key.lower())

    def effective(self, key: str) -> Any:
        """What the plugin uses for one of FILE_KEYS."""
        setting = self.get(key)
        return FILE_KEYS[key].read(setting) if setting else FILE_KEYS[key].default

    @property
    def mode(self) -> str:
        return str(self.effective("Mode"))

    @property
    def meaning(self) -> dict[str, dict[str, Any]]:
        """Equal for two files that differ only in layout, order and comments."""
        own = {key: self.effective(key) for key in FILE_KEYS}
        return {"": own} | {
            each.tres: {key: each.effective(key) for key in RESOURCE_KEYS}
            for each in self.resources
        }

    @property
    def programs(self) -> list[Setting]:
        """Every hook and program in force, each once."""
        scopes = (self.settings, *(resource.settings for resource in self.resources))
        found = (scope.get(key.lower()) for scope in scopes for key in PROGRAM_KEYS)
        return list(dict.fromkeys(setting for setting in found if setting and setting.value))


def read_releasable_conf(path: Path, on_error: OnError | None = None) -> ReleasableConf:
    """With `on_error`, each bad setting is passed to it and left out.

    The first is the one that the plugin logs.
    """
    try:
        if not stat.S_ISREG(path.stat().st_mode):
            raise InputError("not a regular file", path)
        with path.open("rb") as stream:
            data = stream.read(_MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read it: {error.strerror}", path) from None
    return parse_releasable_conf(data, str(path), on_error)


def parse_releasable_conf(
    data: bytes, file: str, on_error: OnError | None = None
) -> ReleasableConf:
    if len(data) > _MAX_BYTES:
        raise InputError(f"larger than {_MAX_BYTES} bytes", file)
    parser = _Parser(file, on_error)
    for statement in split_statements(data, file):
        parser.apply(statement)
    return parser.conf


class _Parser:
    def __init__(self, file: str, on_error: OnError | None) -> None:
        self.conf = ReleasableConf(file)
        self._on_error = on_error
        self._defaults: dict[str, dict[str, Setting]] = {kind: {} for kind in _KINDS.values()}

    def apply(self, statement: Statement) -> None:
        settings = statement.settings
        head = settings[0] if settings and settings[0].key.lower() in _KINDS else None
        accepted = {}
        for setting in settings[1:] if head else settings:
            with self._reporting():
                _check(setting, _KINDS[head.key.lower()] if head else None)
                accepted[setting.key.lower()] = setting
        if statement.error:
            with self._reporting():
                raise statement.error
        if not head:
            self.conf.settings |= accepted
            return
        line = Resource("", head, self._defaults[_KINDS[head.key.lower()]] | accepted)
        for name in head.value.split(","):
            with self._reporting():
                self._define(replace(line, name=name))

    def _define(self, resource: Resource) -> None:
        name, head, resources = resource.name, resource.head, self.conf.resources
        if name.upper() == "DEFAULT":
            self._defaults[resource.kind] = resource.settings
            return
        values.check_name(name, resource.kind == "gres", head)
        if twin := next((each for each in resources if each.tres == resource.tres), None):
            raise head.error(f"{name} is already named on line {twin.head.line}")
        if len(resources) == _MAX_RESOURCES:
            raise head.error(f"more than {_MAX_RESOURCES} resources")
        if resource.effective("ReleaseDelay") >= resource.effective("ReleaseTimeout"):
            raise head.error(
                f"ReleaseDelay of {name} must be less than its ReleaseTimeout, "
                "or every handover would fail"
            )
        if not resource.server and (
            resource.effective("Headroom") or resource.value("HeadroomFrom")
        ):
            raise head.error(f"Headroom and HeadroomFrom of {name} need a Server to ask")
        resources.append(resource)

    @contextlib.contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            if not self._on_error:
                raise
            self._on_error(error)


def _check(setting: Setting, kind: str | None) -> None:
    """`kind` is that of the resource whose line it is on, if any."""
    key = _SPELLINGS.get(setting.key.lower())
    if key is None:
        nearest = difflib.get_close_matches(setting.key.lower(), _SPELLINGS, 1)
        hint = f"; did you mean {_SPELLINGS[nearest[0]]}?" if nearest else ""
        raise setting.error(f"unknown key {setting.key}{hint}")
    if key in FILE_KEYS:
        if kind:
            raise setting.error(
                f"{setting.key} applies to the whole file; put it on a line of its own"
            )
        FILE_KEYS[key].read(setting)
    elif key in RESOURCE_KEYS:
        if not kind:
            raise setting.error(
                f"{setting.key} belongs on a line that starts with LicenseName or GresName"
            )
        if key == "Owners" and kind == "gres":
            raise setting.error(f"{setting.key} is for licenses, not for a GRES")
        RESOURCE_KEYS[key].read(setting)
    else:
        raise setting.error(f"{setting.key} must start a line of its own")
