"""The syntax that slurm.conf, gres.conf and cgroup.conf share."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from slurm_releasable.errors import InputError
from slurm_releasable.slurm.text import read_text

MAX_INCLUDE_DEPTH = 16
MAX_INCLUDES = 2000

_PAIR = re.compile(r'\s*([\w.]+)\s*([-*+/]?)=\s*(?:"([^"]*)"|(\S+))(?=\s|$)')
_EMPTY_PAIR = re.compile(r"\s*([\w.]+)\s*()=()()\s*$")
_INCLUDE = re.compile(r"\s*include\s+([^\s=]\S*)\s*$", re.I)
_BEFORE_COMMENT = re.compile(r"(?:[^\\#]+|\\.?)*+")
_ESCAPE = re.compile(r"\\(.)")

OnError = Callable[[InputError], None]


@dataclass(frozen=True)
class Setting:
    """One `Key=value`, as written, and where."""

    key: str
    value: str
    file: str
    line: int
    operator: str = ""

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}"

    @property
    def words(self) -> list[str]:
        """The comma-separated items, in lower case."""
        return [word.strip() for word in self.value.lower().split(",") if word.strip()]

    def integer(self) -> int:
        """The value as a count, with Slurm's K, M and G suffixes."""
        try:
            return parse_count(self.value)
        except ValueError:
            raise self.error(f"{self.key}={self.value} is not a whole number") from None

    def error(self, cause: str) -> InputError:
        return InputError(cause, self.file, self.line)

    def __str__(self) -> str:
        value = self.value.replace("\\", "\\\\").replace("#", "\\#")
        quote = '"' if not value or re.search(r"\s", value) else ""
        return f"{self.key}{self.operator}={quote}{value}{quote}"


def parse_count(text: str) -> int:
    """A number such as `10` or `2K`. Raises ValueError."""
    match = re.fullmatch(r"(\d{1,19})([kmgt]?)", text.strip().lower(), re.A)
    if not match:
        raise ValueError(f"{text!r} is not a whole number")
    return int(match[1]) << 10 * " kmgt".index(match[2] or " ")


def read_statements(
    text: str,
    file: str,
    folder: Path | None = None,
    on_error: OnError | None = None,
    included: list[str] | None = None,
) -> Iterator[list[Setting]]:
    """The settings of each logical line, with included files in their place.

    A relative Include is looked for in `folder`; with none, Include is an error. With `on_error`,
    a bad line or Include is passed to it and reading goes on.
    Each included file is added to `included`.
    """
    return _Reader(folder, on_error, [] if included is None else included).statements(
        text, file, ()
    )


class _Reader:
    def __init__(self, folder: Path | None, on_error: OnError | None, included: list[str]) -> None:
        self._folder = folder
        self._on_error = on_error
        self._included = included
        self._cluster_name = ""
        self._includes = 0

    def statements(
        self, text: str, file: str, parents: tuple[Path, ...]
    ) -> Iterator[list[Setting]]:
        for pieces in _logical_lines(text):
            try:
                if include := _INCLUDE.match("".join(piece for _, piece in pieces)):
                    yield from self._include(include[1], file, pieces[0][0], parents)
                elif settings := _settings(pieces, file):
                    for setting in settings:
                        if setting.key.lower() == "clustername":
                            self._cluster_name = setting.value.lower()
                    yield settings
            except InputError as error:
                if not self._on_error:
                    raise
                self._on_error(error)

    def _include(
        self, name: str, file: str, line: int, parents: tuple[Path, ...]
    ) -> Iterator[list[Setting]]:
        def refuse(cause: str) -> InputError:
            return InputError(f"Include {name}: {cause}", file, line)

        if self._folder is None:
            raise refuse("no other file can be included here")
        if "*" in name:
            raise refuse("Slurm does not expand wildcards; name each file")
        if "%c" in name and not self._cluster_name:
            raise refuse("%c needs a ClusterName on an earlier line")
        path = self._folder / name.replace("%c", self._cluster_name)
        self._includes += 1
        if path in parents:
            raise refuse("the file includes itself")
        if len(parents) >= MAX_INCLUDE_DEPTH or self._includes > MAX_INCLUDES:
            raise refuse(f"past the limit of {MAX_INCLUDE_DEPTH} levels or {MAX_INCLUDES} files")
        try:
            text = read_text(path)
        except InputError as error:
            raise refuse(error.cause) from None
        self._included.append(str(path))
        yield from self.statements(text, str(path), (*parents, path))


def _logical_lines(text: str) -> Iterator[list[tuple[int, str]]]:
    """Each line with those that continue it, as (number, text without comment or escapes)."""
    pieces: list[tuple[int, str]] = []
    for number, line in enumerate(re.split(r"\r\n|[\r\n]", text.rstrip("\x1a")), 1):
        before_comment = _BEFORE_COMMENT.match(line.lstrip("\ufeff"))
        code = before_comment[0].rstrip() if before_comment else ""
        continued = (len(code) - len(code.rstrip("\\"))) % 2 == 1
        pieces.append((number, _ESCAPE.sub(r"\1", code[:-1] if continued else code)))
        if not continued:
            yield pieces
            pieces = []
    if pieces:
        yield pieces


def _settings(pieces: list[tuple[int, str]], file: str) -> list[Setting]:
    text = "".join(piece for _, piece in pieces).rstrip()
    settings = []
    position, index, piece_end = 0, 0, len(pieces[0][1])
    while position < len(text):
        while text[position].isspace():
            position += 1
        while position >= piece_end:
            index += 1
            piece_end += len(pieces[index][1])
        line = pieces[index][0]
        match = _PAIR.match(text, position) or _EMPTY_PAIR.match(text, position)
        if not match:
            found = text[position : position + 40]
            raise InputError(f"expected Key=value, found {found!r}", file, line)
        settings.append(Setting(match[1], match[3] or match[4] or "", file, line, match[2]))
        position = match.end()
    return settings
