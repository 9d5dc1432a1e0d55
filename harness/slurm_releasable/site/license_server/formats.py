"""Tell the formats apart, and refuse whatever is not a count."""

import re
from collections.abc import Callable

from slurm_releasable.errors import InputError
from slurm_releasable.site.license_server import dsls, flexnet, lmx, lsdyna, rlm
from slurm_releasable.site.license_server.model import SERVER_DOWN, Report, ServerUnavailableError
from slurm_releasable.slurm.text import printable

MAX_STATUS_CHARACTERS = 16 * 1024 * 1024
# No line of these formats comes near this, and it bounds the work of every pattern.
_MAX_LINE = 1000
_COLORS = re.compile(r"\x1b\[[\d;]*[A-Za-z]")
# How utilities say that they reached no server, in whichever release's words.
_UNREACHED = re.compile(
    r"\bno (?:\S+ ){0,3}servers?\b|(?:cannot|can't|could not|unable to|failed to) \w+"
    r"|refused|timed? ?out|unreachable|no route|unknown host|host not found"
    r"|not (?:running|responding|available|connected)|\bis down\b",
    re.I,
)

FORMATS: dict[str, tuple[re.Pattern[str], Callable[[list[str]], Report]]] = {
    "flexlm": (flexnet.SIGNATURE, flexnet.parse),
    "rlm": (rlm.SIGNATURE, rlm.parse),
    "dsls": (dsls.SIGNATURE, dsls.parse),
    "lmx": (lmx.SIGNATURE, lmx.parse),
    "lsdyna": (lsdyna.SIGNATURE, lsdyna.parse),
}


def parse_status(text: str, source: str, format_name: str | None = None) -> Report:
    """Raises ServerUnavailableError or InputError unless the text lists some feature."""
    lines = _clean_lines(text)
    if not lines:
        raise InputError("empty, where a license server's status was expected", source)
    name = format_name or _first_signature(lines)
    if name is None:
        cause = (
            "not the status of a FlexNet, RLM, DSLS, LM-X or LS-DYNA server; "
            f"it starts with {lines[0][:80]!r}"
        )
        raise InputError(cause, source)
    report = FORMATS[name][1](lines)
    if not report.pools and report.faults:
        raise ServerUnavailableError(*report.faults[0])
    if not report.pools and not report.errors:
        if words := next(filter(_UNREACHED.search, lines), None):
            raise ServerUnavailableError(SERVER_DOWN, words)
        cause = f"the {name} status lists no feature; it ends with {lines[-1][:120]!r}"
        raise InputError(cause, source)
    return report


def recognize(text: str) -> str | None:
    return _first_signature(_clean_lines(text))


def _clean_lines(text: str) -> list[str]:
    raw_lines = _COLORS.sub("", text).replace("\ufeff", "").replace("\x1a", "").split("\n")
    lines = [" ".join(words)[:_MAX_LINE] for line in raw_lines if (words := line.split())]
    return [line if line.isprintable() else printable(line) for line in lines]


def _first_signature(lines: list[str]) -> str | None:
    """The format whose signature comes first: later text may be a user's or a host's name."""
    text = "\n".join(lines)
    found = ((signature.search(text), name) for name, (signature, _) in FORMATS.items())
    return min(((match.start(), name) for match, name in found if match), default=(0, None))[1]
