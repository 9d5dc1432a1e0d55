"""The values in sacct's columns. Each reader raises ValueError for text that it does not know."""

import functools
import re
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from slurm_releasable.slurm.duration import parse_duration

_EPOCH = datetime(1970, 1, 1)
_NOT_GIVEN = {"", "unknown", "none", "n/a", "na", "null", "(null)", "nan", "invalid", "-"}
_NO_LIMIT = {"unlimited", "infinite", "partition_limit", "partition+", "partition_+"}
_DATE = re.compile(
    r"(\d{1,4})([-/.])(\d\d?)\2(\d{1,4})[T ,_-]+(\d\d?):(\d\d)(?::(\d\d))?\s*([AP]M)?", re.I | re.A
)
_OTHER_DATES = (
    "%a %b %d %H:%M:%S %Y",
    "%d %b %Y %H:%M:%S",
    "%d-%b-%Y %H:%M:%S",
    "%b %d %Y %H:%M:%S",
)
_COUNT = re.compile(r"(\d{1,15}(?:\.\d+)?)([KMGTP]?)", re.I | re.A)
_GROUPED = re.compile(r"[1-9]\d{0,2}([., '\xa0\u202f])\d{3}(?:\1\d{3}){0,3}", re.A)
# Slurm books these as GRES, but they are devices or meters, which no job can lend.
_NOT_TOKENS = re.compile(r"gres/(gpu|gpumem|gpuutil|mps|shard|nic|mic)(:|$)")


class AmbiguousDateError(ValueError):
    """Day and month cannot be told apart."""


def is_blank(text: str) -> bool:
    return text.strip().lower() in _NOT_GIVEN


def is_token(resource: str) -> bool:
    return not _NOT_TOKENS.match(resource)


def read_time(text: str) -> float | None:
    """Seconds since the epoch. A date without a zone is read as if it were UTC."""
    if len(text) == 10 and text.isdecimal():
        return float(text)
    if len(text) != 19 or text[4] != "-":
        return _unusual_time(text.strip())
    try:
        return (datetime.fromisoformat(text) - _EPOCH).total_seconds() or None
    except (ValueError, TypeError):
        return _unusual_time(text.strip())


def _unusual_time(text: str) -> float | None:
    if text == "0" or is_blank(text):
        return None
    if 9 <= len(text.partition(".")[0]) <= 10 and text.replace(".", "", 1).isdecimal():
        return float(text)
    moment = _date(text)
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def _date(text: str) -> datetime:
    if match := _DATE.fullmatch(text):
        first, mark, month, last, hour, minute, second, half = match.groups()
        if len(first) != 4 and (mark != "." or len(last) != 4):
            raise AmbiguousDateError(text)
        year, day = (first, last) if len(first) == 4 else (last, first)
        hours = int(hour) % 12 + 12 * (half.upper() == "PM") if half else int(hour)
        return datetime(int(year), int(month), int(day), hours, int(minute), int(second or 0))
    for form in _OTHER_DATES if re.search("[A-Za-z]{3} ?", text[:7]) else ():
        try:
            return datetime.strptime(text, form)
        except ValueError:
            continue
    if ":" not in text:
        raise ValueError(text)
    return datetime.fromisoformat(text.upper().removesuffix(" UTC"))


def write_date(seconds: float) -> str:
    return (_EPOCH + timedelta(seconds=seconds)).isoformat(timespec="seconds")


@functools.lru_cache(maxsize=4096)
def read_count(text: str) -> int | None:
    """sacct abbreviates large counts, as in `1.50K`."""
    if is_blank(text):
        return None
    # A spreadsheet may group digits. But 1.000 and 1,000 may be one or a thousand.
    if _GROUPED.fullmatch(text := text.strip()) and not re.fullmatch(r"\d+[.,]000", text):
        return int(re.sub(r"\D", "", text))
    match = _COUNT.fullmatch(text)
    if not match or (not match[2] and match[1].partition(".")[2] not in ("", "0", "00")):
        raise ValueError(text)
    return round(float(match[1]) * (1 << 10 * " KMGTP".index(match[2].upper() or " ")))


def read_seconds(text: str) -> int | None:
    """A count that sacct never abbreviates."""
    return int(text) if text.isdecimal() and len(text) < 12 else read_count(text)


def read_elapsed(text: str) -> int | None:
    if len(text) == 8 and text[2] == text[5] == ":" and text[:2].isdecimal():
        return int(text[:2]) * 3600 + int(text[3:5]) * 60 + int(text[6:])
    if ":" in text:
        return parse_duration(text)
    # With SLURM_TIME_FORMAT or a spreadsheet in between, a bare number here is seconds.
    return read_seconds(text)


@functools.lru_cache(maxsize=4096)
def read_limit(text: str) -> int | None:
    """Seconds, from Timelimit or from TimelimitRaw's minutes."""
    if is_blank(text) or text.strip().lower() in _NO_LIMIT:
        return None
    return parse_duration(text) or None


class Tres(NamedTuple):
    cpus: int | None
    nodes: int | None
    memory_mb: int | None
    tokens: Mapping[str, int]


@functools.lru_cache(maxsize=16384)
def read_tres(text: str) -> Tres:
    """A list such as `cpu=4,license/abaqus=8,mem=16G`. Devices count as tokens here."""
    counts: dict[str, str] = {}
    for item in text.split(",") if "=" in text else ():
        name, _, count = item.strip().rpartition("=")
        kind, slash, rest = name.partition("/")
        counts[kind.lower() + slash + rest] = count
    tokens = {
        name: number
        for name, count in counts.items()
        if name.startswith(("license/", "gres/")) and (number := read_count(count))
    }
    memory = counts.get("mem", "")
    size = read_count(memory)
    return Tres(
        read_count(counts.get("cpu", "")),
        read_count(counts.get("node", "")),
        size >> 20 if size and memory[-1].isalpha() else size,
        without_totals(tokens),
    )


def without_totals(tokens: dict[str, int]) -> dict[str, int]:
    """Slurm lists a typed GRES twice, as `gres/license` and as `gres/license:abaqus`."""
    totals = {name.partition(":")[0] for name in tokens if name.startswith("gres/") and ":" in name}
    return {name: count for name, count in tokens.items() if name not in totals}


@functools.lru_cache(maxsize=4096)
def read_licenses(text: str) -> Mapping[str, int]:
    """A request such as `abaqus:8,nastran@flex`. Of alternatives, `a|b`, the first is taken."""
    tokens = {}
    for item in () if is_blank(text) else re.split("[,;]", text.partition("|")[0]):
        name, _, count = item.strip().replace("*", ":").replace("=", ":").partition(":")
        if name and (number := read_count(count or "1")):
            tokens[f"license/{name}"] = number
    return tokens


def with_licenses(tres: Mapping[str, int], request: str) -> Mapping[str, int]:
    """The tokens of a TRES list, and those of a request that it lacks, in whatever case."""
    tracked = {name.lower() for name in tres}
    asked = read_licenses(request).items()
    return {**{name: count for name, count in asked if name.lower() not in tracked}, **tres}
