"""releasable.conf, checked as the plugin checks it. docs/releasable-conf.md defines it."""

import difflib
import re
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from slurm_releasable.errors import InputError
from slurm_releasable.slurm.conf import Entry
from slurm_releasable.slurm.duration import parse_duration
from slurm_releasable.slurm.gres_conf import DEVICE_GRES
from slurm_releasable.slurm.syntax import OnError, Setting, read_statements
from slurm_releasable.slurm.text import read_text

SELECT_TYPE = "select/cons_tres_releasable"
NODE_HOOKS = ("PreSuspend", "PostResume")
CONTROLLER_HOOKS = ("PostSuspend", "PreResume", "PostCancel", "CountProgram")
PROGRAM_KEYS = (*NODE_HOOKS, *CONTROLLER_HOOKS, "EventProgram")

DEFAULT_RELEASE_TIMEOUT = 300

_MAX_CHARACTERS = 1024 * 1024
_MAX_RESOURCES = 256
_YEAR = 365 * 86400
_TIME = re.compile(r"\d{1,9}(:\d{1,9}){0,2}|\d{1,3}-\d{1,9}(:\d{1,9}){2}", re.A)
_NAME = re.compile(r'[^\s=\[\]"|;*]+')
# Slurm would take the next pair for the value; the plugin takes the value for empty.
_EMPTY_VALUE = re.compile(r"(?<==)(?=[ \t]+(?:\\[ \t]*\n[ \t]*)?[A-Za-z]+[ \t]*=)")
_KINDS = {"licensename": "license", "gresname": "gres"}
_TIMES = ("ReleaseDelay", "ReleaseTimeout", "HookTimeout", "DownNodeDelay", "MinRunTime")
_CHOICES = {
    "Version": ("1",),
    "Mode": ("Enforce", "Observe", "Quiesce"),
    "OnReleaseFailure": ("Rollback", "Proceed"),
    "Interactive": ("Exempt", "Suspend"),
}
_FILE_KEYS = ("Version", "Mode", "EventLog", "EventProgram")
_RESOURCE_KEYS = (
    *NODE_HOOKS,
    *CONTROLLER_HOOKS,
    *_TIMES,
    "MaxSuspends",
    "OnReleaseFailure",
    "Interactive",
)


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

    def seconds(self, key: str, default: int) -> int:
        seconds = _seconds(self.value(key))
        return default if seconds is None else seconds


@dataclass
class ReleasableConf:
    file: str
    settings: dict[str, Setting] = field(default_factory=dict)
    resources: list[Resource] = field(default_factory=list)

    def get(self, key: str) -> Setting | None:
        return self.settings.get(key.lower())

    @property
    def mode(self) -> str:
        mode = self.get("Mode")
        return mode.value.capitalize() if mode else "Enforce"

    @property
    def programs(self) -> list[Setting]:
        """Every hook and program in force, each once."""
        scopes = (self.settings, *(resource.settings for resource in self.resources))
        found = (scope.get(key.lower()) for scope in scopes for key in PROGRAM_KEYS)
        return list(dict.fromkeys(setting for setting in found if setting and setting.value))


def read_releasable_conf(path: Path, on_error: OnError | None = None) -> ReleasableConf:
    """With `on_error`, each bad setting is passed to it and left out."""
    text = read_text(path, _MAX_CHARACTERS)
    with path.open("rb") as stream:
        if b"\0" in stream.read(_MAX_CHARACTERS):
            raise InputError("the plugin cannot read this encoding; save it as plain UTF-8", path)
    return parse_releasable_conf(text, str(path), on_error)


def parse_releasable_conf(text: str, file: str, on_error: OnError | None = None) -> ReleasableConf:
    def refuse(error: InputError) -> None:
        if not on_error:
            raise error
        on_error(error)

    def checked(settings: list[Setting], keys: Collection[str]) -> dict[str, Setting]:
        causes = {setting: _fault(setting, keys) for setting in settings}
        for setting, cause in causes.items():
            if cause:
                refuse(setting.error(cause))
        return {setting.key.lower(): setting for setting in settings if not causes[setting]}

    conf = ReleasableConf(file)
    defaults: dict[str, dict[str, Setting]] = {key: {} for key in _KINDS}
    for statement in read_statements(_EMPTY_VALUE.sub('""', text), file, None, on_error):
        head = statement[0]
        kind = head.key.lower()
        if kind not in _KINDS:
            conf.settings |= checked(statement, _FILE_KEYS)
            continue
        settings = defaults[kind] | checked(statement[1:], _RESOURCE_KEYS)
        if head.value.upper() == "DEFAULT":
            defaults[kind] = settings
            continue
        for name in head.value.split(","):
            resource = Resource(name, head, settings)
            if cause := _resource_fault(resource, conf.resources):
                refuse(head.error(cause))
            else:
                conf.resources.append(resource)
    return conf


def _seconds(text: str) -> int | None:
    """Unlike in sbatch, a bare number is seconds. None if it is no time."""
    if not _TIME.fullmatch(text):
        return None
    seconds = parse_duration(text) if ":" in text else int(text)
    return seconds if seconds is not None and seconds <= _YEAR else None


def _resource_fault(resource: Resource, earlier: list[Resource]) -> str | None:
    if not _NAME.fullmatch(resource.name) or not resource.name.isascii():
        return f"{resource.name!r} is not a name that Slurm gives a resource"
    if resource.name.count(":") > (resource.kind == "gres"):
        return f"name {resource.name} without a count; the count belongs in slurm.conf"
    if resource.kind == "gres" and resource.name.partition(":")[0].lower() in DEVICE_GRES:
        return f"{resource.name} is a device, which stays with a suspended job"
    if twin := next((each for each in earlier if each.tres == resource.tres), None):
        return f"{resource.name} is already on line {twin.head.line}"
    if len(earlier) >= _MAX_RESOURCES:
        return f"more than the limit of {_MAX_RESOURCES} resources"
    timeout = resource.seconds("ReleaseTimeout", DEFAULT_RELEASE_TIMEOUT)
    if resource.seconds("ReleaseDelay", 0) >= timeout:
        return f"ReleaseDelay must be below ReleaseTimeout, which is {timeout} s"
    return None


def _fault(setting: Setting, keys: Collection[str]) -> str | None:
    every_key = (*_FILE_KEYS, *_RESOURCE_KEYS, "LicenseName", "GresName")
    spellings = {key.lower(): key for key in every_key}
    key = spellings.get(setting.key.lower())
    if key is None:
        nearest = difflib.get_close_matches(setting.key.lower(), spellings, 1)
        hint = f"; did you mean {spellings[nearest[0]]}?" if nearest else ""
        return f"unknown key {setting.key}{hint}"
    if key not in keys:
        if key in _RESOURCE_KEYS:
            return f"{key} belongs on a LicenseName or GresName line"
        return f"{key} must start a line of its own"
    if key in _CHOICES and setting.value.capitalize() not in _CHOICES[key]:
        return f"{setting} is not one of {', '.join(_CHOICES[key])}"
    if key in _TIMES and _seconds(setting.value) is None:
        return f"{setting} is not a time; write seconds, MM:SS, HH:MM:SS or D-HH:MM:SS"
    if key in ("ReleaseTimeout", "HookTimeout") and _seconds(setting.value) == 0:
        return f"{key} must be at least 1 s"
    if key == "MaxSuspends" and not re.fullmatch(
        r"\d+|unlimited|infinite", setting.value, re.I | re.A
    ):
        return f"{setting} is not a whole number or UNLIMITED"
    if key in (*PROGRAM_KEYS, "EventLog") and setting.value[:1] not in ("", "/"):
        return f"{setting} is not an absolute path"
    return None
