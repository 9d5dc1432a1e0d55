"""The small languages in a scenario's values: durations, amounts and tests of text."""

import re
from typing import Any

from slurm_releasable.slurm.duration import parse_duration

_NUMBER = r"\d{1,12}(?:\.\d+)?"
DURATION = rf"^(?:{_NUMBER} ?(?:ms|s|m|min|h)?|(?:\d{{1,4}}-)?\d{{1,6}}(?::\d\d?){{1,2}})$"
AMOUNT = rf"^(?:(at least|at most) )?({_NUMBER})(?: to ({_NUMBER}))?$"
_UNITS = {"ms": 0.001, "": 1, "s": 1, "m": 60, "min": 60, "h": 3600}
_MOST_SHOWN = 600


class NotYetError(Exception):
    """An expectation does not hold, or not yet."""

    def __init__(self, expected: str, seen: str) -> None:
        super().__init__(f"expected {expected}, saw {seen}")
        self.expected = expected
        self.seen = seen


def seconds(value: object) -> float:
    """A bare number is seconds; a value with colons is read as Slurm reads it."""
    if plain := re.fullmatch(rf"({_NUMBER}) ?([a-z]*)", str(value)):
        return float(plain[1]) * _UNITS[plain[2]]
    return float(parse_duration(str(value)) or 0)


def is_true(value: object) -> bool:
    return str(value).lower() in ("true", "yes", "on")


def as_list(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list) else [value]


def amount_fits(wanted: object, actual: float) -> bool:
    match = re.match(AMOUNT, str(wanted))
    if not match:
        return False
    bound, low = match[1], float(match[2])
    if bound:
        return actual >= low if bound == "at least" else actual <= low
    return low <= actual <= float(match[3] or low)


def check_amount(what: str, wanted: object, actual: float | None) -> None:
    if actual is None or not amount_fits(wanted, actual):
        raise NotYetError(f"{what} to be {wanted}", "none" if actual is None else f"{actual:g}")


def check_choice(what: str, wanted: object, actual: object) -> None:
    """One of the wanted words, in any letter case."""
    choices = [str(each) for each in as_list(wanted)]
    if str(actual).lower() not in map(str.lower, choices):
        raise NotYetError(f"{what} to be {' or '.join(choices)}", str(actual))


def check_text(what: str, wanted: Any, text: str) -> None:
    """`wanted` is a text that it contains, a list of such, or a mapping of tests."""
    tests = wanted if isinstance(wanted, dict) else {"contains": wanted}
    seen = repr(text if len(text) < _MOST_SHOWN else "..." + text[-_MOST_SHOWN:])
    if "equals" in tests and text.strip() != str(tests["equals"]).strip():
        raise NotYetError(f"{what} to equal {tests['equals']!r}", seen)
    for part in map(str, as_list(tests.get("lacks", []))):
        if part in text:
            line = next((line for line in text.splitlines() if part in line), part)
            raise NotYetError(f"{what} to lack {part!r}", repr(line))
    counts = {f"contain {p!r}": text.count(str(p)) for p in as_list(tests.get("contains", []))}
    for pattern in as_list(tests.get("matches", [])):
        counts[f"match {pattern!r}"] = len(re.findall(pattern, text, re.M))
    for test, count in counts.items():
        if "times" in tests and not amount_fits(tests["times"], count):
            raise NotYetError(f"{what} to {test} {tests['times']} times", f"it {count} times")
        if "times" not in tests and not count:
            raise NotYetError(f"{what} to {test}", seen)
