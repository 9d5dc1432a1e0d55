"""Build the plugins against a Slurm tree, compiling only what has changed since last time."""

import fcntl
import hashlib
import os
import shutil
import subprocess
from collections.abc import Iterable
from pathlib import Path

from slurm_releasable import bundled
from slurm_releasable.cluster import machine
from slurm_releasable.cluster.base import Progress
from slurm_releasable.cluster.local.installation import Installation
from slurm_releasable.errors import MissingToolError, SetupError

_NOT_BUILT_FROM = {"docker", "scenarios"}
_COMPILED = ("configure.ac", "Makefile.am", "src/")
_TOOLS = {"autoreconf": "autoconf", "automake": "automake", "libtoolize": "libtool", "make": "make"}
_SANITIZE = "-g -O1 -fno-omit-frame-pointer -fsanitize=address"
_MOST_CACHED = 12


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def _sources() -> dict[str, bytes]:
    root = bundled.root()
    names = (name for name in bundled.CONTENTS if name not in _NOT_BUILT_FROM)
    paths = (path for name in names for path in bundled.source_files(root / name))
    files = {str(path.relative_to(root)): path.read_bytes() for path in paths}
    return {name: data for name, data in files.items() if not data.startswith(b"\x7fELF")}


def _tree_identity(slurm: Installation) -> list[object]:
    """make does not watch Slurm's files, so a tree that was patched or configured anew is new."""
    files = [slurm.source / "config.h", *sorted(slurm.source.glob("src/**/*.h"))]
    files += sorted(slurm.source.glob("src/plugins/select/cons_tres/*.c"))
    return [slurm.source, slurm.version, [each.stat().st_mtime for each in files if each.exists()]]


def _run(argv: Iterable[str], tree: Path, slurm: Installation) -> None:
    done = subprocess.run(
        list(argv), cwd=tree, capture_output=True, text=True, errors="replace", check=False
    )
    if done.returncode:
        lines = "\n    ".join((done.stderr or done.stdout).splitlines()[-30:])
        raise SetupError(f"the plugin did not build for Slurm {slurm.version}:\n    {lines}")


def _build(tree: Path, sources: dict[str, bytes], slurm: Installation, flags: str) -> None:
    if missing := [package for tool, package in _TOOLS.items() if not shutil.which(tool)]:
        raise MissingToolError(f"building the plugin needs {', '.join(missing)}; install that")
    for name, data in sources.items():
        path = tree / name
        if not path.exists() or path.read_bytes() != data:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
    recipe = _digest({key: data for key, data in sources.items() if key.endswith((".ac", ".am"))})
    configured = tree / "configured"
    if not configured.exists() or configured.read_text() != recipe:
        _run(["autoreconf", "--install"], tree, slurm)
        options = [f"--with-slurm-source={slurm.source}", "--with-plugindir=/plugins"]
        _run(["./configure", *options, *([f"CFLAGS={flags}"] if flags else [])], tree, slurm)
        configured.write_text(recipe)
    _run(["make", f"-j{machine.cores()}", "install", f"DESTDIR={tree}/installed"], tree, slurm)


def ensure_plugins(slurm: Installation, progress: Progress, asan: bool = False) -> dict[str, bytes]:
    """The shared objects, by file name."""
    flags, sources = _SANITIZE if asan else os.environ.get("CFLAGS", ""), _sources()
    compiled = _digest({key: data for key, data in sources.items() if key.startswith(_COMPILED)})
    cache = bundled.cache_folder()
    tree = cache / f"local-{_digest(_tree_identity(slurm), flags)}"
    tree.mkdir(exist_ok=True)
    with (tree / "built-from").open("a+") as stamp:
        fcntl.flock(stamp, fcntl.LOCK_EX)
        stamp.seek(0)
        if stamp.read() != compiled:
            progress(f"compiling the plugin for Slurm {slurm.version}")
            stamp.truncate(0)
            _build(tree, sources, slurm, flags)
            stamp.write(compiled)
        os.utime(tree)
        plugins = {path.name: path.read_bytes() for path in tree.glob("installed/plugins/*.so")}
    for old in sorted(cache.glob("local-*"), key=os.path.getmtime)[:-_MOST_CACHED]:
        shutil.rmtree(old, ignore_errors=True)
    return plugins
