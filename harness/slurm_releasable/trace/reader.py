"""Recognize a trace by its content, and hand it to the reader of its format."""

import itertools
import re
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from slurm_releasable.errors import InputError
from slurm_releasable.slurm.text import MAX_LINE_CHARACTERS, open_text
from slurm_releasable.trace import event_log, sacct_json, sacct_text, swf
from slurm_releasable.trace.model import Trace, TraceJob

DEFAULT_TRACE = Path(__file__).with_name("default.sacct")
_HEAD_CHARACTERS = 128 * 1024
_OTHER_FILES = {
    "PK\x03\x04": "a zip archive or a spreadsheet",
    "BZh9": "compressed with bzip2",
    "\xfd7zXZ": "compressed with xz",
    "(\xb5/\xfd": "compressed with zstd",
}
_EVENT = re.compile(r'^[\0 \t]*\{(?=.*"event"\s*:\s*")(?=.*"v"\s*:)', re.M)
# sacct's own warnings may come first.
_JSON = re.compile(r"\A(?:\s*sacct: .*\n)*\s*(?=\{|\[\s*[{\[\]])")


def read_jobs(
    trace: Trace, columns: str | None = None, delimiter: str | None = None
) -> Iterator[TraceJob]:
    """Stream the job records in file order. What else the file says is filled into `trace`."""
    found = False
    with open_text(trace.path) as stream:
        for job in _by_format(trace, stream, columns, delimiter):
            found = True
            yield job
    if not found and trace.steps:
        raise InputError("the file holds job steps, but no job", trace.path)
    if not found and trace.skipped:
        reason, skipped = next(iter(trace.skipped.items()))
        raise InputError(f"no job could be read: {reason}", trace.path, skipped.first_line)


def _by_format(
    trace: Trace, stream: IO[str], columns: str | None, delimiter: str | None
) -> Iterator[TraceJob]:
    head = stream.read(_HEAD_CHARACTERS)
    if not head.strip():
        raise InputError("the file is empty", trace.path)
    for magic, kind in _OTHER_FILES.items():
        if head.startswith(magic):
            raise InputError(f"this is {kind}; give the text, plain or gzipped", trace.path)
    is_log = bool(_EVENT.search(head[:4096]))
    if not is_log and (start := _JSON.match(head)):
        return sacct_json.read(trace, head[start.end() :], stream)
    head += stream.readline(MAX_LINE_CHARACTERS + 1)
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
        text = stream.read(_HEAD_CHARACTERS) + stream.readline(MAX_LINE_CHARACTERS + 1)
