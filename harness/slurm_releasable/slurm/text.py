"""Decode text as people really save it: with a byte order mark, CRLF, UTF-16 or gzip."""

import codecs
import contextlib
import gzip
import io
import os
import zlib
from collections.abc import Iterator
from typing import IO, Any

from slurm_releasable.errors import InputError

PathLike = str | os.PathLike[str]

MAX_TEXT_CHARACTERS = 32 * 1024 * 1024
MAX_LINE_CHARACTERS = 1024 * 1024
_GZIP_MAGIC = b"\x1f\x8b"
_HEAD_BYTES = 256 * 1024
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252"]
_OTHER_FILES = {
    b"PK\x03\x04": "a zip archive or a spreadsheet",
    b"BZh9": "compressed with bzip2",
    b"\xfd7zXZ": "compressed with xz",
    b"(\xb5/\xfd": "compressed with zstd",
}


def _encoding(head: bytes) -> str:
    # The import takes longer than most commands, so plain UTF-8 does without it. A log
    # begins with zero bytes after logrotate's copytruncate.
    with contextlib.suppress(UnicodeDecodeError):
        if "\0" not in codecs.utf_8_decode(head.lstrip(b"\0"))[0]:
            return "utf-8-sig"
    import charset_normalizer

    best = charset_normalizer.from_bytes(head, threshold=1, cp_isolation=_ENCODINGS).best()
    return best.encoding if best and best.encoding != "utf_8" else "utf-8-sig"


def decode(data: bytes) -> str:
    """A program's output, with newlines as `\\n`."""
    return data.decode("utf-8-sig", "replace").replace("\r\n", "\n").replace("\r", "\n")


@contextlib.contextmanager
def open_text(path: PathLike) -> Iterator[IO[str]]:
    """Stream a file or pipe, gzipped or not, with newlines as `\\n`.

    A failure to read, then or later inside the `with` block, becomes an InputError.
    """
    try:
        with contextlib.ExitStack() as stack:
            raw = stack.enter_context(io.BufferedReader(io.FileIO(path), _HEAD_BYTES))
            if raw.peek().startswith(_GZIP_MAGIC):
                unpacked: Any = gzip.GzipFile(fileobj=raw)
                raw = stack.enter_context(io.BufferedReader(unpacked, _HEAD_BYTES))
            for magic, kind in _OTHER_FILES.items():
                if raw.peek().startswith(magic):
                    raise InputError(f"this is {kind}; give the text, plain or gzipped", path)
            yield stack.enter_context(io.TextIOWrapper(raw, _encoding(raw.peek()), "replace"))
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
