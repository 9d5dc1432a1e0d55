"""Replace the file that node_exporter reads, so that it never sees half of one."""

import os
import tempfile
from pathlib import Path

from slurm_releasable.errors import SetupError


def publish(path: Path, text: str) -> None:
    """A link at `path` is replaced and never followed: root runs this in another user's folder."""
    try:
        if path.exists() and not path.is_file():
            raise SetupError(f"cannot replace {path}: it is not a regular file")
        descriptor, name = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.", suffix=".new")
        try:
            with os.fdopen(descriptor, "w", encoding="utf-8") as stream:
                stream.write(text)
                os.fchmod(descriptor, 0o644)
            Path(name).replace(path)
        finally:
            Path(name).unlink(missing_ok=True)
    except OSError as error:
        raise SetupError(f"cannot write {path}: {error.strerror}") from None
