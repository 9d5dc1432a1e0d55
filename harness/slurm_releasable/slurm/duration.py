"""Slurm's durations, such as `30`, `1:30:00` and `2-12`."""

import re

_UNLIMITED = {"-1", "INFINITE", "UNLIMITED"}
_DURATION = re.compile(r"(?:(\d{1,9})-)?(\d{1,12})(?::(\d{1,9}))?(?::(\d{1,9}))?(?:\.\d+)?", re.A)


def parse_duration(text: str) -> int | None:
    """Whole seconds, or None for no limit. As in sbatch, a bare number is minutes.

    Raises ValueError for anything else.
    """
    text = text.strip()
    if text.upper() in _UNLIMITED:
        return None
    match = _DURATION.fullmatch(text)
    # sacct adds a fraction to seconds only; "1.5" must not pass for one minute.
    if not match or ("." in text and ":" not in text):
        raise ValueError(
            f"{text!r} is not a duration; write MINUTES, MM:SS, HH:MM:SS or DAYS-HH[:MM[:SS]]"
        )
    days, first, second, third = match.groups()
    if days is None and third is None:
        return int(first) * 60 + int(second or 0)
    return int(days or 0) * 86400 + int(first) * 3600 + int(second or 0) * 60 + int(third or 0)


def format_duration(seconds: float | None) -> str:
    """`[DAYS-]HH:MM:SS` or `UNLIMITED`, which Slurm reads back."""
    if seconds is None:
        return "UNLIMITED"
    minutes, second = divmod(max(0, round(seconds)), 60)
    hours, minute = divmod(minutes, 60)
    days, hour = divmod(hours, 24)
    return f"{f'{days}-' if days else ''}{hour:02}:{minute:02}:{second:02}"
