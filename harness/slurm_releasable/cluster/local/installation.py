"""Find the parts of an installed Slurm, and check that a source tree belongs to it."""

import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from slurm_releasable.cluster.layout import Layout
from slurm_releasable.errors import InputError

_PROGRAMS = ("sbin/slurmctld", "sbin/slurmd", "sbin/slurmstepd", "bin/scontrol", "bin/sbatch")
_PLUGIN_FOLDERS = ("lib*/slurm*", "lib/*/slurm*")
_VERSION = re.compile(r"(\d+)\.(\d+)\.(\d+)")
_VERSION_NUMBER = re.compile(rb"^#\s*define\s+SLURM_VERSION_NUMBER\s+0x([0-9a-fA-F]{6})\b", re.M)


@dataclass(frozen=True)
class Installation:
    prefix: Path
    source: Path
    plugins: Path
    version: str

    @property
    def path(self) -> str:
        """Its commands come before any other Slurm's."""
        return f"{self.prefix}/sbin:{self.prefix}/bin:{Layout.path}"

    @property
    def has_multiple_slurmd(self) -> bool:
        """Without it, a second slurmd that shares a munged takes srun's launch for a replay."""
        header = self.source / "config.h"
        return header.exists() and b"\n#define MULTIPLE_SLURMD " in header.read_bytes()

    def has_plugin(self, name: str) -> bool:
        return (self.plugins / f"{name}.so").exists()

    def program(self, name: str) -> str | None:
        """On the caller's PATH or in the usual places."""
        return shutil.which(name, path=f"{os.environ.get('PATH', '')}:{self.path}")


def library_environment() -> dict[str, str]:
    """A Slurm or a Python from an environment module may not start without this."""
    return {name: os.environ[name] for name in ("LD_LIBRARY_PATH",) if name in os.environ}


def _spelled(major: int, minor: int, micro: int) -> str:
    return f"{major}.{minor:02}.{micro}"


def _installed_version(prefix: Path) -> str:
    program = prefix / "sbin" / "slurmctld"
    try:
        done = subprocess.run(
            [program, "-V"],
            env=library_environment() | {"SLURM_CONF": os.devnull},
            capture_output=True,
            text=True,
            errors="replace",
            timeout=30,
            check=False,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise InputError(f"does not run: {getattr(error, 'strerror', error)}", program) from None
    if not (found := _VERSION.search(done.stdout)):
        raise InputError(f"does not tell its version: {done.stderr.strip()[-300:]}", program)
    return _spelled(*map(int, found.groups()))


def _source_version(source: Path) -> str:
    try:
        found = _VERSION_NUMBER.search((source / "slurm" / "slurm_version.h").read_bytes())
    except OSError:
        found = None
    if not found:
        cause = "is not a Slurm tree: give the folder in which Slurm's ./configure was run"
        if (source / "META").exists():
            cause = "is not configured; run its ./configure with the options of your Slurm"
        raise InputError(cause if source.is_dir() else "no such folder", source)
    return _spelled(*bytes.fromhex(found[1].decode()))


def find_installation(prefix: Path, source: Path) -> Installation:
    prefix, source = prefix.expanduser().resolve(), source.expanduser().resolve()
    for folder in (prefix, source):
        if odd := re.search(r"""[\s:#"'$\\]""", str(folder)):
            raise InputError(f"neither slurm.conf nor make can take {odd[0]!r} in a path", folder)
    for program in _PROGRAMS:
        if not os.access(prefix / program, os.X_OK):
            cause = f"has no {program}: give the --prefix that Slurm was installed with"
            raise InputError(cause if prefix.is_dir() else "no such folder", prefix)
    stock = (f"{folder}/select_cons_tres.so" for folder in _PLUGIN_FOLDERS)
    plugins = [path.parent for pattern in stock for path in sorted(prefix.glob(pattern))]
    if not plugins:
        raise InputError("has no lib/slurm/select_cons_tres.so", prefix)
    version, tree = _installed_version(prefix), _source_version(source)
    if version != tree:
        cause = f"is the tree of Slurm {tree}, but {prefix} has Slurm {version}; they must match"
        raise InputError(cause, source)
    return Installation(prefix, source, plugins[0], version)
