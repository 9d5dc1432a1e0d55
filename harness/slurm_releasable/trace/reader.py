"""Recognize a trace by its content, and hand it to the reader of its format."""

import itertools
import re
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from slurm_releasable.errors import InputError
from slurm_releasable.slurm.text import MAX_LINE_CHARACTERS, open_text
from slurm_releasable.trace import event_log, sacct_json, sacct_text, swf
from slurm_releasable.trace.duplicates import without_duplicates
from slurm_releasable.trace.model import Trace, TraceJob
from slurm_releasable.trace.sacct_messages import without_messages

DEFAULT_TRACE = Path(__file__).with_name("default.sacct")
MAX_JOBS = 10_000_000
# Only a file with so many jobs is worth a second pass.
_COUNT_AHEAD_AT = 20_000
_HEAD_CHARACTERS = 128 * 1024
_EVENT = re.compile(r'^[\0 \t]*\{(?=.*"event"\s*:\s*")(?=.*"v"\s*:)', re.M)
_JSON = re.compile(r"\A\s*(?=\{|\[\s*[{\[\]])")


def read_jobs(
    trace: Trace, columns: str | None = None, delimiter: str | None = None
) -> Iterator[TraceJob]:
    """Stream the job records in file order. What else the file says is filled into `trace`."""
    found = 0
    with open_text(trace.path) as stream:
        records = _by_format(trace, stream, columns, delimiter)
        for found, job in enumerate(without_duplicates(trace, records), 1):
            if found > MAX_JOBS or (found == _COUNT_AHEAD_AT and _lines_of_jobs(trace) > MAX_JOBS):
                cause = f"a trace is limited to {MAX_JOBS:,} jobs; export a shorter period"
                raise InputError(cause, trace.path)
            yield job
    if not found and trace.export_error:
        raise InputError(f"no job, since sacct reported: {trace.export_error}", trace.path)
    if not found and trace.steps:
        cause = "the file holds job steps, but no job; an id with a point, as in 101.0, is a step's"
        raise InputError(cause, trace.path)
    if not found and trace.skipped:
        reason, skipped = next(iter(trace.skipped.items()))
        raise InputError(f"no job could be read: {reason}", trace.path, skipped.first_line)


def _lines_of_jobs(trace: Trace) -> int:
    """The jobs that a pattern can tell, up to the limit. This is far faster than reading them."""
    count = 0
    # On some systems, a second opening of /dev/stdin shares its position with the first.
    if trace.job_line and trace.path.is_file() and trace.path.parent != Path("/dev"):
        with open_text(trace.path) as stream:
            while count <= MAX_JOBS and (text := _chunk(stream)):
                count += len(re.findall(f"\n{trace.job_line}", f"\n{text}"))
    return count


def _chunk(stream: IO[str]) -> str:
    return stream.read(_HEAD_CHARACTERS) + stream.readline(MAX_LINE_CHARACTERS + 1)


def _by_format(
    trace: Trace, stream: IO[str], columns: str | None, delimiter: str | None
) -> Iterator[TraceJob]:
    head = without_messages(trace, _chunk(stream))
    if not head.strip() and trace.export_error:
        return iter(())
    if not head.strip():
        raise InputError("the file is empty", trace.path)
    is_log = bool(_EVENT.search(head[:4096]))
    if not is_log and (start := _JSON.match(head)):
        return sacct_json.read(trace, head[start.end() :], stream)
    batches = _batches(trace, head, stream)
    sample = next(batches)
    lines = enumerate(itertools.chain(sample, itertools.chain.from_iterable(batches)), 1)
    if is_log:
        return event_log.read(trace, lines)
    if not (columns or delimiter) and swf.recognizes(sample):
        return swf.read(trace, lines)
    return sacct_text.read(trace, sample, lines, columns, delimiter)


def _batches(trace: Trace, text: str, stream: IO[str]) -> Iterator[list[str]]:
    """Whole lines, many at a time, which is several times faster than one by one."""
    lines_read = 0
    while text:
        lines = text.removesuffix("\n").split("\n")
        lines_read += len(lines)
        if len(lines[-1]) > MAX_LINE_CHARACTERS:
            cause = f"line longer than the limit of {MAX_LINE_CHARACTERS:,} characters"
            raise InputError(cause, trace.path, lines_read)
        yield lines
        text = without_messages(trace, _chunk(stream))
