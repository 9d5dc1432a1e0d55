"""Switch Mode in releasable.conf to Quiesce and back, leaving every other byte as it is."""

import os
import re
import shutil
import tempfile
from pathlib import Path

from slurm_releasable.errors import InputError, SetupError
from slurm_releasable.slurm.releasable_conf import read_releasable_conf
from slurm_releasable.slurm.releasable_syntax import NO_BREAK_SPACE

_MARK = b" # releasable quiesce"
_ADDED_LINE = b"Mode=Quiesce" + _MARK + b" added this line"
_EARLIER = re.compile(re.escape(_MARK) + rb" replaced (\w+)")
_BLANK = rb"(?:\s|%s)" % NO_BREAK_SPACE
_MODE = re.compile(rb'((?:^|%s|\xef\xbb\xbf)mode%s*=%s*"?)(\w+)' % (_BLANK, _BLANK, _BLANK), re.I)
_BYTE_ORDER_MARK = b"\xef\xbb\xbf"


def quiesced(path: Path) -> bytes:
    """The file's content with Mode=Quiesce."""
    conf = read_releasable_conf(path)
    setting = conf.get("Mode")
    data = path.read_bytes()
    if conf.mode == "Quiesce":
        return data
    if setting is None:
        body = data.removeprefix(_BYTE_ORDER_MARK)
        newline = b"\r\n" if b"\r\n" in data else b"\n"
        return data[: len(data) - len(body)] + _ADDED_LINE + newline + body
    lines = data.splitlines(keepends=True)
    line = _with_mode(lines[setting.line - 1], b"Quiesce", path, setting.line)
    text = line.rstrip(b"\r\n")
    lines[setting.line - 1] = (
        text + _MARK + b" replaced " + setting.value.encode() + line[len(text) :]
    )
    return b"".join(lines)


def restored(path: Path) -> bytes:
    """As `quiesced`, for the way back. A Quiesce that was set by hand becomes Enforce."""
    conf = read_releasable_conf(path)
    setting = conf.get("Mode")
    if setting is None or conf.mode != "Quiesce":
        return path.read_bytes()
    lines = path.read_bytes().splitlines(keepends=True)
    line = lines[setting.line - 1]
    if _ADDED_LINE in line:
        line = line[: line.index(_ADDED_LINE)]
    else:
        earlier = _EARLIER.search(line)
        mode = earlier[1] if earlier else b"Enforce"
        line = _with_mode(_EARLIER.sub(b"", line), mode, path, setting.line)
    lines[setting.line - 1] = line
    return b"".join(lines)


def replace_file(path: Path, data: bytes) -> None:
    """All or nothing, keeping the owner, the permissions and any symbolic link."""
    target = path.resolve()
    try:
        if target.read_bytes() == data:
            return
        owner = target.stat()
        descriptor, name = tempfile.mkstemp(dir=target.parent, prefix=f".{target.name}.")
        try:
            with os.fdopen(descriptor, "wb") as stream:
                stream.write(data)
                stream.flush()
                os.fsync(descriptor)
            os.chown(name, owner.st_uid, owner.st_gid)
            shutil.copymode(target, name)
            Path(name).replace(target)
        finally:
            Path(name).unlink(missing_ok=True)
    except OSError as error:
        raise SetupError(f"cannot change {path}: {error.strerror}; run this as root") from None


def _with_mode(line: bytes, mode: bytes, path: Path, number: int) -> bytes:
    changed, count = _MODE.subn(lambda match: match[1] + mode, line, count=1)
    if not count:
        raise InputError(
            "put Mode and its value on one line, so that it can be changed", path, number
        )
    return changed
