"""Decode text as people really save it: with a byte order mark, CRLF, UTF-16 or gzip."""

import codecs
import contextlib
import gzip
import io
import os
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from slurm_releasable.errors import InputError

PathLike = str | os.PathLike[str]

MAX_TEXT_CHARACTERS = 32 * 1024 * 1024
MAX_LINE_CHARACTERS = 1024 * 1024
_GZIP_MAGIC = b"\x1f\x8b"
_SNIFF_BYTES = 64
_WINDOWS_FALLBACK = "slurm_releasable.cp1252"


def _as_windows_text(error: UnicodeError) -> tuple[str, int]:
    if not isinstance(error, UnicodeDecodeError):
        raise error
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error(_WINDOWS_FALLBACK, _as_windows_text)


def _encoding(head: bytes) -> str:
    if head.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    # With no mark, UTF-16 shows as a zero beside each ASCII character.
    if len(head) >= 4 and all(head[0:4:2]) and not any(head[1:4:2]):
        return "utf-16-le"
    if len(head) >= 4 and all(head[1:4:2]) and not any(head[0:4:2]):
        return "utf-16-be"
    return "utf-8-sig"


def decode(data: bytes) -> str:
    """Text with newlines as `\\n`. Bytes that are not UTF-8 are read as Windows-1252."""
    text = data.decode(_encoding(data[:_SNIFF_BYTES]), _WINDOWS_FALLBACK)
    return text.replace("\r\n", "\n").replace("\r", "\n")


@contextlib.contextmanager
def open_text(path: PathLike) -> Iterator[IO[str]]:
    """Stream a file or pipe, gzipped or not, decoded as `decode` does.

    A failure to read, then or later inside the `with` block, becomes an InputError.
    """
    try:
        with contextlib.ExitStack() as stack:
            raw: io.BufferedReader | gzip.GzipFile = stack.enter_context(Path(path).open("rb"))
            if raw.peek(2).startswith(_GZIP_MAGIC):
                raw = stack.enter_context(gzip.GzipFile(fileobj=raw))
            encoding = _encoding(raw.peek(_SNIFF_BYTES)[:_SNIFF_BYTES])
            yield stack.enter_context(io.TextIOWrapper(raw, encoding, _WINDOWS_FALLBACK))
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"the gzip data is damaged or cut short ({error})", path) from None
    except OSError as error:
        raise InputError(f"cannot read: {error.strerror or error}", path) from None


def read_text(path: PathLike, limit: int = MAX_TEXT_CHARACTERS) -> str:
    """A whole file, refused as soon as it passes `limit` characters."""
    with open_text(path) as stream:
        text = stream.read(limit + 1)
    if len(text) > limit:
        raise InputError(f"larger than the limit of {limit:,} characters", path)
    return text


def read_lines(path: PathLike) -> Iterator[tuple[int, str]]:
    """Stream (line number, line). A line keeps its `\\n`, so a torn last one can be told."""
    with open_text(path) as stream:
        number = 0
        while line := stream.readline(MAX_LINE_CHARACTERS + 1):
            number += 1
            if len(line) > MAX_LINE_CHARACTERS:
                cause = f"line longer than the limit of {MAX_LINE_CHARACTERS:,} characters"
                raise InputError(cause, path, number)
            yield number, line


def printable(text: str) -> str:
    """Text from users or other programs, made unable to steer a terminal."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)
