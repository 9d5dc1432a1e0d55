"""The answer that the plugin reads: lines of words, as docs/formats.md describes them."""

import re
from collections.abc import Iterator, Sequence

from slurm_releasable.errors import ReleasableError, SetupError
from slurm_releasable.site.license_server.model import UNCOUNTED, Feature, Report
from slurm_releasable.site.license_server.start_time import Bounds, start_times
from slurm_releasable.site.license_server.users import uid_of

MAX_ANSWER_BYTES = 16 * 1024 * 1024
_MAX_PROBLEM = 300
_UNSAFE = re.compile(r"[^!-~]|[%\[\]]")

Word = str | int | None


def format_answer(report: Report, names: Sequence[str], now: float) -> str:
    starts = start_times(report, now)
    lines: list[Sequence[Word]] = [("releasable_answer", 1)]
    for name in names:
        try:
            lines += _feature_lines(name, report.feature(name), starts)
        except ReleasableError as error:
            lines.append(("problem", name, str(error)[:_MAX_PROBLEM]))
    answer = "".join(" ".join(map(_word, line)) + "\n" for line in [*lines, ("end",)])
    if len(answer) > MAX_ANSWER_BYTES:
        raise SetupError(f"the server's checkouts pass the limit of {MAX_ANSWER_BYTES:,} bytes")
    return answer


def _feature_lines(
    name: str, feature: Feature, starts: dict[str, Bounds]
) -> Iterator[Sequence[Word]]:
    total, free = feature.total_and_free()
    excess = max(0, total - UNCOUNTED)
    yield "feature", name, total - excess, max(0, free - excess), min(feature.queued, UNCOUNTED)
    for each in feature.checkouts:
        who = uid_of(each.user), each.user, each.host
        pid = each.pid if each.pid and each.pid <= UNCOUNTED else None
        start = starts.get(each.start or "", (None, None))
        yield "checkout", min(each.count, UNCOUNTED), *who, pid, *start, each.handle, each.server


def _word(value: Word) -> str:
    if isinstance(value, int):
        return str(value)
    if value == "-":
        return "%2D"
    return _UNSAFE.sub(_escape, value) if value else "-"


def _escape(character: re.Match[str]) -> str:
    return "".join(f"%{byte:02X}" for byte in character[0].encode(errors="surrogateescape"))
