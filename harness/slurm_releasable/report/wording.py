"""Figures and dates as people read them. What is not known is a dash."""

from datetime import UTC, datetime

NO_ACCOUNT = "(no account)"
_LAST_DATE = 2e11


def duration(seconds: float | None) -> str:
    if seconds is None:
        return "-"
    if seconds < 10:
        return f"{seconds:.1f} s"
    minutes, rest = divmod(round(seconds), 60)
    if minutes < 2:
        return f"{round(seconds)} s"
    if minutes < 60:
        return f"{minutes} min {rest:02} s"
    hours, minutes = divmod(minutes, 60)
    return f"{hours} h {minutes:02} min" if hours < 72 else f"{hours // 24} d {hours % 24:02} h"


def brief(seconds: float | None) -> str:
    """A duration for a sentence: "5 min", not "5 min 00 s"."""
    return duration(seconds).partition(" 00 ")[0].replace("0.0 s", "0 s")


def amount(number: float | None) -> str:
    """Three digits of a fraction are enough, but what is not zero never reads as zero."""
    if number is None:
        return "-"
    if number >= 100 or number == int(number):
        return f"{number:,.0f}"
    return f"{number:.{1 if number >= 10 else 2}f}" if number >= 0.005 else "<0.01"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + ("" if number == 1 else "s")


def license_name(resource: str) -> str:
    return resource.removeprefix("license/")


def moment(seconds: float) -> datetime:
    """From seconds since the epoch."""
    return datetime.fromtimestamp(min(max(0, seconds), _LAST_DATE), UTC)


def date(seconds: float, zone: str = "") -> str:
    return f"{moment(seconds):%Y-%m-%d %H:%M} {zone}".strip()
