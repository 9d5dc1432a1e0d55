"""Find, list and remove virtual machines. Each has a folder, which its relay keeps locked."""

import contextlib
import fcntl
import json
import os
import shutil
import signal
import socket
import tempfile
from pathlib import Path
from typing import Any

from slurm_releasable import bundled
from slurm_releasable.cluster.docker.image import build_lock
from slurm_releasable.cluster.docker.inventory import Listed, name_is_taken
from slurm_releasable.cluster.vm.relay import KEPT

PID = "pid"
_CLUSTER = "cluster.json"


def _parent() -> Path:
    """Several computers may share a home folder."""
    return bundled.cache_folder() / "machines" / socket.gethostname()


def _changing() -> contextlib.AbstractContextManager[None]:
    return build_lock("list of machines", lambda _: None)


def new_folder() -> tuple[Path, int]:
    """And the descriptor that locks it. Whoever can enter it can be root in the machine."""
    with _changing():
        _parent().mkdir(parents=True, exist_ok=True)
        folder = Path(tempfile.mkdtemp(prefix="vm-", dir=_parent()))
        lock = os.open(folder / PID, os.O_RDWR | os.O_CREAT)
        fcntl.flock(lock, fcntl.LOCK_EX)
    return folder, lock


def _is_running(folder: Path) -> bool:
    try:
        with (folder / PID).open() as lock:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False


def record(folder: Path) -> dict[str, Any]:
    """The `name`, `hosts` and `spec` of the machine's cluster. Empty between clusters."""
    try:
        return dict(json.loads((folder / _CLUSTER).read_text()))
    except (OSError, ValueError):
        return {}


def _records() -> dict[Path, dict[str, Any]]:
    return {folder: each for folder in _parent().glob("vm-*") if (each := record(folder))}


def find(name: str) -> Path | None:
    return next((folder for folder, each in _records().items() if each["name"] == name), None)


def register(folder: Path, name: str, hosts: list[str], spec: dict[str, Any]) -> None:
    with _changing():
        if find(name):
            raise name_is_taken(name)
        facts = {"version": 1, "name": name, "hosts": hosts, "spec": spec}
        (folder / _CLUSTER).write_text(json.dumps(facts))


def unregister(folder: Path) -> None:
    for name in (KEPT, _CLUSTER):
        (folder / name).unlink(missing_ok=True)


def clusters() -> list[Listed]:
    return [
        Listed(each["name"], sorted(each["hosts"]), _is_running(folder), (folder / KEPT).exists())
        for folder, each in _records().items()
    ]


def remove(folder: Path) -> None:
    """Return once the machine's processes have ended."""
    with contextlib.suppress(FileNotFoundError), (folder / PID).open() as lock:
        if _is_running(folder):
            with contextlib.suppress(ProcessLookupError):
                os.kill(int(lock.read()), signal.SIGTERM)
        fcntl.flock(lock, fcntl.LOCK_SH)
    shutil.rmtree(folder, ignore_errors=True)


def remove_abandoned() -> None:
    """The folders of relays that were killed."""
    with _changing():
        for folder in _parent().glob("vm-*"):
            if not _is_running(folder) and not (folder / KEPT).exists():
                shutil.rmtree(folder, ignore_errors=True)
