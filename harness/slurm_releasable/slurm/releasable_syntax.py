"""Split releasable.conf into settings, as src/common/conf_syntax.c does.

It works on bytes because the plugin does: its limits count bytes, and a path has any encoding.
"""

import bisect
import codecs
import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from slurm_releasable.errors import InputError
from slurm_releasable.slurm.syntax import Setting

NO_BREAK_SPACE = "\N{NO-BREAK SPACE}".encode()

_MAX_KEY_BYTES = 63
_MAX_VALUE_BYTES = 32768
_COMMENT = re.compile(rb"(?<!\\)#")
_PAIR = re.compile(
    rb"""(?P<key> [^= \t]* ) [ \t]*
    (?: (?P<equals> = )
        (?: [ \t]+ (?= [A-Za-z]* [ \t]* = )  # no value: the next word is a key
          | [ \t]* (?: " (?P<quoted> [^"]* ) (?P<closed> " )? | (?P<bare> [^ \t]* ) )
        )
    )? [ \t]*""",
    re.VERBOSE,
)
_CONTROL = re.compile(rb"[\x00-\x08\x0a-\x1f]")
_CONTROL_OR_NOT_ASCII = re.compile(rb"[^\t\x20-\x7f]")


@dataclass
class Statement:
    """A line, with those that continue it. If `error` is set, `settings` are those before it."""

    settings: list[Setting] = field(default_factory=list)
    error: InputError | None = None


def split_statements(data: bytes, file: str) -> Iterator[Statement]:
    lines = data.removeprefix(codecs.BOM_UTF8).replace(NO_BREAK_SPACE, b" ").splitlines()
    pieces: list[bytes] = []
    for number, line in enumerate(lines, 1):
        code = _COMMENT.split(line, maxsplit=1)[0].replace(b"\\#", b"#")
        continued = code.rstrip(b" \t").endswith(b"\\")
        pieces.append(code[: code.rindex(b"\\")] if continued else code)
        if not continued or number == len(lines):
            if any(piece.strip(b" \t") for piece in pieces):
                yield _statement(pieces, file, number - len(pieces) + 1)
            pieces = []


def _statement(pieces: list[bytes], file: str, first_line: int) -> Statement:
    text = b"".join(pieces)
    ends = list(itertools.accumulate(map(len, pieces)))
    statement = Statement()
    for pair in _PAIR.finditer(text, len(text) - len(text.lstrip(b" \t"))):
        if not pair[0]:
            break
        line = first_line + bisect.bisect_right(ends, pair.start())
        try:
            statement.settings.append(Setting(*_key_and_value(pair), file, line))
        except ValueError as error:
            statement.error = InputError(str(error), file, line)
            break
    return statement


def _key_and_value(pair: re.Match[bytes]) -> tuple[str, str]:
    key = _word(pair["key"], _MAX_KEY_BYTES)
    if not key or not pair["equals"]:
        raise ValueError(
            f'expected Key=Value at "{key or "="}"; put a value with spaces in double quotes'
        )
    value = _word(pair["quoted"] or pair["bare"] or b"", _MAX_VALUE_BYTES)
    if pair["quoted"] is not None and not pair["closed"]:
        raise ValueError(f"the value of {key} has no closing quote")
    return key, value


def _word(data: bytes, limit: int) -> str:
    # Outside a path, anything but ASCII is a pasted quote, dash or space that looks right.
    refused = _CONTROL if data.startswith(b"/") else _CONTROL_OR_NOT_ASCII
    if found := refused.search(data, 0, limit + 1):
        kind = "a control character" if found[0] < b" " else "not ASCII"
        raise ValueError(
            f"byte 0x{found[0].hex()} is {kind}; retype the line, "
            "or save the file as plain UTF-8 text"
        )
    word = data.decode(errors="surrogateescape")
    if len(data) > limit:
        raise ValueError(f'"{word:.20}..." is longer than {limit} bytes')
    return word
