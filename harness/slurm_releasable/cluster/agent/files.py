"""Read and write files on the host."""

import base64
import os
import shutil
from pathlib import Path
from typing import Any

_MOST_AT_ONCE = 8 * 1024 * 1024


def write(files: list[dict[str, Any]]) -> None:
    """Each file appears whole, so that a daemon never reads half of one."""
    for each in files:
        path = Path(each["path"])
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}")
        draft.write_bytes(base64.b64decode(each["data"]))
        draft.chmod(each["mode"])
        if each["owner"] and os.getuid() == 0:
            shutil.chown(draft, each["owner"], each["owner"])
        draft.replace(path)


def read(offsets: dict[str, int]) -> dict[str, tuple[int, str] | None]:
    """For each path, where reading began and what followed; None if it cannot be read.

    Reading begins at 0 if the file has become shorter than the offset, as after logrotate.
    """
    found: dict[str, tuple[int, str] | None] = {}
    for path, offset in offsets.items():
        try:
            with Path(path).open("rb") as stream:
                # Not by its size, which for a file in /proc is 0.
                is_long_enough = offset and os.pread(stream.fileno(), 1, offset - 1)
                start = stream.seek(offset if is_long_enough else 0)
                found[path] = start, base64.b64encode(stream.read(_MOST_AT_ONCE)).decode()
        except OSError:
            found[path] = None
    return found
