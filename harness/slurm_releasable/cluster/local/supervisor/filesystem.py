"""A host's own root: this machine's files read-only, with room to write where scenarios do."""

import os
import re
from pathlib import Path
from typing import Any

from . import linux

# Any folder that exists will do, as the mount is seen only in our namespace.
_STAGE = Path("/dev/shm")
_DEVICES = ("null", "zero", "full", "random", "urandom", "tty")
_DEVICE_LINKS = {
    "fd": "/proc/self/fd",
    "stdin": "fd/0",
    "stdout": "fd/1",
    "stderr": "fd/2",
    "ptmx": "pts/ptmx",
}
_LOCKED_FLAGS = os.ST_NOSUID | os.ST_NODEV | os.ST_NOEXEC
_ESCAPE = re.compile(rb"\\([0-7]{3})")


def stage(shared: list[str]) -> None:
    """Once for a cluster, in a new mount namespace: make the folders that its hosts share."""
    linux.mount("", "/", flags=linux.RECURSIVE | linux.SLAVE)
    linux.mount("tmpfs", str(_STAGE), "tmpfs", options="mode=755")
    (_STAGE / "root").mkdir()
    for number in range(len(shared)):
        (_STAGE / str(number)).mkdir()


def _inside(path: str | Path) -> Path:
    return _STAGE / "root" / Path(path).relative_to("/")


def _bind(source: Path, path: str | Path) -> None:
    target = _inside(path)
    target.parent.mkdir(parents=True, exist_ok=True)
    if source.is_dir():
        target.mkdir(exist_ok=True)
    else:
        target.touch()
    linux.mount(str(source), str(target), flags=linux.BIND | linux.RECURSIVE)


def _show(folder: Path, hidden: set[Path], writable: set[Path]) -> None:
    """Make the folder anew, and put each of the machine's entries in it."""
    _inside(folder).mkdir(exist_ok=True)
    for entry in folder.iterdir() if os.access(folder, os.R_OK) else ():
        if entry in hidden:
            continue
        if entry.is_symlink():
            _inside(entry).symlink_to(entry.readlink())
        elif entry.is_dir() and entry in writable:
            _show(entry, hidden, writable)
        elif entry.is_dir() or entry.is_file():
            _bind(entry, entry)


def _make_read_only() -> None:
    for line in Path("/proc/self/mountinfo").read_bytes().splitlines():
        point = os.fsdecode(_ESCAPE.sub(lambda code: bytes([int(code[1], 8)]), line.split()[4]))
        # What is out of this user's reach, or covered by another mount, cannot be written to.
        if point.startswith(f"{_inside('/')}/") and os.access(point, os.F_OK):
            kept = os.statvfs(point).f_flag
            if not kept & os.ST_RDONLY:
                flags = linux.REMOUNT | linux.BIND | linux.READ_ONLY | kept & _LOCKED_FLAGS
                linux.mount("", point, flags=flags)


def make_devices(root: Path) -> None:
    """Give a host's root its /dev and /proc."""
    (root / "dev/pts").mkdir(parents=True)
    for name in _DEVICES:
        (root / "dev" / name).touch()
        linux.mount(f"/dev/{name}", f"{root}/dev/{name}", flags=linux.BIND)
    for name, target in _DEVICE_LINKS.items():
        (root / "dev" / name).symlink_to(target)
    linux.mount("devpts", f"{root}/dev/pts", "devpts", options="newinstance,ptmxmode=666")
    (root / "proc").mkdir(exist_ok=True)
    linux.mount("proc", f"{root}/proc", "proc", _LOCKED_FLAGS)


def move_to(root: Path) -> None:
    os.chdir(root)
    linux.mount(".", "/", flags=linux.MOVE)
    os.chroot(".")
    os.chdir("/")


def enter(plan: dict[str, Any]) -> None:
    """In a host's own mount and process namespaces: build its root, and move there."""
    linux.mount("tmpfs", str(_inside("/")), "tmpfs", options="mode=755")
    own = [*plan["hidden"], *plan["files"], *plan["folders"], *plan["shared"]]
    hidden = {Path(path) for path in own}
    _show(Path("/"), hidden, {parent for path in hidden for parent in path.parents})
    below_shared = []
    for path in map(Path, plan["needed"]):
        if any(map(path.is_relative_to, plan["shared"])):
            below_shared.append(path)
        if not _inside(path).exists():
            _bind(path, path)
    _make_read_only()
    for number, path in enumerate(plan["shared"]):
        _bind_shared(_STAGE / str(number), path, below_shared)
    make_devices(_inside("/"))
    move_to(_inside("/"))

    for name, (mode, uid) in plan["folders"].items():
        Path(name).mkdir(parents=True, exist_ok=True)
        Path(name).chmod(mode)
        os.chown(name, uid, uid)
    for name, text in plan["files"].items():
        Path(name).write_text(text)


def _bind_shared(source: Path, path: str, needed: list[Path]) -> None:
    """Some sites keep Slurm under /shared: such read-only mounts move into our folder."""
    for each in needed:
        if each.is_relative_to(path):
            point = source / each.relative_to(path)
            point.mkdir(parents=True, exist_ok=True)
            linux.mount(str(_inside(each)), str(point), flags=linux.BIND | linux.RECURSIVE)
    _bind(source, path)
