"""The plugin's file in StateSaveLocation. docs/formats.md defines it."""

import zlib
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote_to_bytes

from slurm_releasable.errors import InputError

VERSION = 1
NAME = "releasable_state"
STAMP = ".releasable_state_written"
KEPT_ASIDE = f"{NAME}.unusable.*"
UNKNOWN_JOBS = 0
"""The id that stands for whatever an unusable file listed."""
MAX_BYTES = 16 * 1024 * 1024

_LAYOUTS = {
    "job": "job ID RESTART_COUNT START_EPOCH",
    "tokens": "tokens RESOURCE COUNT",
    "node": "node NAME SILENT_SINCE_EPOCH",
    "conf": "conf TEXT",
    "mistake": "mistake FILE LINE CAUSE",
}


@dataclass(frozen=True)
class SavedJob:
    """One run of a job that is not known to be gone. `nodes` has when each fell silent."""

    id: int
    tokens: dict[str, int] = field(default_factory=dict)
    nodes: dict[str, int] = field(default_factory=dict)


@dataclass(frozen=True)
class SavedConfig:
    """`text` is the last good releasable.conf. `mistake` is what the controller last refused."""

    text: bytes | None = None
    mistake: InputError | None = None


def read_state(folder: Path) -> list[SavedJob] | None:
    """None if the plugin has never written there.

    Raises OSError if the caller cannot read the file, and InputError if it is lost or unusable.
    """
    data = _read(folder)
    return None if data is None else parse_state(data, folder / NAME)


def read_saved_config(folder: Path) -> SavedConfig | None:
    """As `read_state`. Also None for the file of a release that saved no configuration."""
    data = _read(folder)
    text = mistake = None
    for number, line in enumerate([] if data is None else _checked_lines(data, folder / NAME), 2):
        kind, *words = (unquote_to_bytes(word) for word in line.split(b" "))
        if kind == b"conf" and words:
            text = words[0]
        elif kind == b"mistake" and len(words) >= 3 and words[1].isdigit() and len(words[1]) < 11:
            file, cause = (word.decode(errors="replace") for word in (words[0], words[2]))
            mistake = InputError(cause, file, int(words[1]) or None)
        elif kind in (b"conf", b"mistake"):
            cause = f"the state file is damaged: expected {_LAYOUTS[kind.decode()]}"
            raise InputError(cause, folder / NAME, number)
    return None if text is None and mistake is None else SavedConfig(text, mistake)


def _read(folder: Path) -> bytes | None:
    path = folder / NAME
    # The plugin writes the stamp after the file, so this order cannot see a first write as a loss.
    was_written = (folder / STAMP).exists()
    try:
        with path.open("rb") as file:
            return file.read(MAX_BYTES + 1)
    except FileNotFoundError:
        if was_written:
            raise InputError("the state file is lost", path) from None
        return None


def parse_state(data: bytes, path: Path) -> list[SavedJob]:
    jobs: list[SavedJob] = []
    for number, line in enumerate(_checked_lines(data, path), 2):
        kind, *words = line.decode(errors="replace").split() or [""]
        try:
            if kind == "job":
                job_id, _restarts, _start = map(_number, words[:3])
                jobs.append(SavedJob(job_id))
            elif kind == "tokens":
                tokens = jobs[-1].tokens
                tokens[words[0]] = tokens.get(words[0], 0) + _number(words[1])
            elif kind == "node":
                jobs[-1].nodes[words[0]] = _number(words[1])
        except (ValueError, IndexError):
            wanted = _LAYOUTS[kind if jobs else "job"]
            raise InputError(
                f"the state file is damaged: expected {wanted}", path, number
            ) from None
    return jobs


def _checked_lines(data: bytes, path: Path) -> list[bytes]:
    """Those between the first line and the last."""
    if len(data) > MAX_BYTES:
        raise InputError(f"the state file is over the limit of {MAX_BYTES:,} bytes", path)
    lines = data.removesuffix(b"\n").split(b"\n")
    name, _, version = lines[0].decode(errors="replace").partition(" ")
    if name != NAME or not version.isdecimal():
        raise InputError(f"the state file does not begin with `{NAME} {VERSION}`", path, 1)
    if version != str(VERSION):
        cause = f"the state file has version {version[:20]}; this program reads {VERSION}"
        raise InputError(cause, path, 1)
    if not data.endswith(b"\n") or not lines[-1].startswith(b"end "):
        raise InputError("the state file is cut short", path, len(lines))
    if lines[-1] != b"end %08x" % zlib.crc32(data[: -len(lines[-1]) - 1]):
        raise InputError("the state file is damaged: its checksum is wrong", path, len(lines))
    return lines[1:-1]


def _number(word: str) -> int:
    if not word.isdecimal() or len(word) > 20:
        raise ValueError(word)
    return int(word)
