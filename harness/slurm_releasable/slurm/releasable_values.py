"""The kinds of value in releasable.conf, as src/common/conf_values.c reads them.

Each reader raises an InputError that names the setting's line.
"""

import itertools
import math
import re
from typing import NamedTuple

from slurm_releasable.errors import InputError
from slurm_releasable.slurm.gres_conf import DEVICE_GRES
from slurm_releasable.slurm.syntax import Setting

UNLIMITED = math.inf
NO_SERVER = "None"

_DAY = 86400
_MAX_SECONDS = 365 * _DAY
_MAX_COUNT = 2**31 - 1
_MAX_NAME_BYTES = 115
_TIME = re.compile(r"(?:(\d+)-(?=\d+:\d+:))?(\d+(?::\d+){0,2})", re.A)
_NOT_IN_A_NAME = re.compile(r'[^!-~]|[=\[\]"|;*]')
_OWNER = re.compile(r"([!-9;-~]+):([0-9]+)(%?)")


class Owner(NamedTuple):
    account: str
    amount: int
    percent: bool

    def tokens(self, pool: int) -> int:
        return pool * self.amount // 100 if self.percent else self.amount

    def __str__(self) -> str:
        return f"{self.account}:{self.amount}{'%' * self.percent}"


def duration(setting: Setting, least: int = 0, or_unlimited: bool = False) -> float:
    """In seconds. Unlike in sbatch, a bare number is seconds too."""
    if or_unlimited and _is_unlimited(setting):
        return UNLIMITED
    if match := _TIME.fullmatch(setting.value):
        parts = reversed(match[2].split(":"))
        seconds = int(match[1] or 0) * _DAY
        seconds += sum(int(part) * unit for part, unit in zip(parts, (1, 60, 3600), strict=False))
        if least <= seconds <= _MAX_SECONDS:
            return seconds
    wanted = f"seconds or [D-]HH:MM:SS, from {least} s to a year"
    raise _must_be(setting, f"{wanted}, or UNLIMITED" if or_unlimited else wanted)


def count(setting: Setting) -> float:
    if _is_unlimited(setting):
        return UNLIMITED
    if re.fullmatch(r"[0-9]+", setting.value) and int(setting.value) <= _MAX_COUNT:
        return int(setting.value)
    raise _must_be(setting, f"a whole number up to {_MAX_COUNT}, or UNLIMITED")


def number(setting: Setting) -> int:
    """An empty one is 0."""
    if re.fullmatch(r"[0-9]*", setting.value) and int(setting.value or 0) <= _MAX_COUNT:
        return int(setting.value or 0)
    raise _must_be(setting, f"a whole number up to {_MAX_COUNT}")


def server(setting: Setting) -> str:
    """NO_SERVER if none needs asking, and empty if the file does not say."""
    if setting.value.lower() == NO_SERVER.lower():
        return NO_SERVER
    if setting.value and ("@" not in setting.value or setting.value.startswith("-")):
        raise _must_be(setting, "PORT@HOST, a list of those, or None")
    return word(setting)


def word(setting: Setting) -> str:
    if not re.fullmatch(r"[!-~]*", setting.value):
        raise _must_be(setting, "ASCII with no blank")
    return setting.value


def owners(setting: Setting) -> tuple[Owner, ...]:
    """By account."""
    items = setting.value.split(",") if setting.value else []
    found = sorted(_owner(item, setting) for item in items)
    for first, second in itertools.pairwise(found):
        if first.account == second.account:
            raise setting.error(f'{setting.key} names "{first.account:.40}" twice')
    return tuple(found)


def choice(setting: Setting, choices: tuple[str, ...]) -> str:
    for each in choices:
        if setting.value.lower() == each.lower():
            return each
    raise _must_be(setting, f"{', '.join(choices[:-1])} or {choices[-1]}")


def path(setting: Setting) -> str:
    """With any arguments. An empty one stands for none."""
    if setting.value[:1] not in ("", "/"):
        raise _must_be(setting, "an absolute path")
    return setting.value


def version(setting: Setting) -> str:
    if setting.value != "1":
        raise setting.error(f'this plugin reads Version=1, not "{setting.value:.20}"')
    return setting.value


def check_name(name: str, is_gres: bool, head: Setting) -> None:
    if not name:
        raise head.error("a resource has no name")
    if len(name.encode(errors="surrogateescape")) > _MAX_NAME_BYTES:
        raise head.error(f'the name "{name:.20}..." is longer than {_MAX_NAME_BYTES} bytes')
    if _NOT_IN_A_NAME.search(name):
        raise head.error(f'"{name}" is not a name that Slurm gives a resource')
    if name.count(":") > is_gres:
        raise head.error(f'name "{name}" without a count; the count belongs in slurm.conf')
    if is_gres and name.partition(":")[0].lower() in DEVICE_GRES:
        raise head.error(
            f"{name} has device files, which a suspended job keeps using; "
            "only count-only GRES can be released"
        )


def _owner(item: str, setting: Setting) -> Owner:
    match = _OWNER.fullmatch(item)
    if not match or int(match[2]) > (100 if match[3] else _MAX_COUNT):
        raise setting.error(
            f"{setting.key} takes ACCOUNT:TOKENS or ACCOUNT:PERCENT%, with commas between, "
            f'not "{item:.40}"'
        )
    return Owner(match[1].lower(), int(match[2]), bool(match[3]))


def _is_unlimited(setting: Setting) -> bool:
    return setting.value.upper() in ("UNLIMITED", "INFINITE")


def _must_be(setting: Setting, wanted: str) -> InputError:
    return setting.error(f'{setting.key} must be {wanted}, not "{setting.value:.40}"')
