"""The folder of a cluster that has no namespaces, and what a killed supervisor left of one."""

import contextlib
import fcntl
import functools
import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from . import processes

NAME_PREFIX = "releasable-"
_MARKER = ".local-cluster"


def _lock(folder: Path) -> int:
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError:
        os.close(descriptor)
        raise
    return descriptor


def _remove(folder: Path) -> None:
    for parent, names, _ in os.walk(folder):
        for path in (Path(parent, name) for name in names):
            if not path.is_symlink():
                with contextlib.suppress(OSError):
                    path.chmod(0o700)  # a scenario may have locked it
    shutil.rmtree(folder, ignore_errors=True)


@contextlib.contextmanager
def owned(folder: Path) -> Iterator[None]:
    """On the way out, kill every descendant and remove the folder."""
    folder.mkdir(mode=0o700)
    try:
        _lock(folder)
        (folder / _MARKER).touch()
        yield
    finally:
        processes.kill_all(lambda: processes.descendants([os.getpid()]))
        _remove(folder)


def remove_abandoned(parent: Path) -> Iterator[Path]:
    """This user's folders that no supervisor has locked, with the processes that ran from them."""
    for folder in parent.glob(f"{NAME_PREFIX}*"):
        with contextlib.suppress(OSError):
            if folder.lstat().st_uid == os.geteuid() and (folder / _MARKER).exists():
                lock = _lock(folder)
                processes.kill_all(functools.partial(processes.started_from, folder))
                _remove(folder)
                os.close(lock)
                yield folder
