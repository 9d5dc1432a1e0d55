"""Find the files that travel with the package, in a checkout or in an installed wheel."""

import os
from collections.abc import Iterator
from pathlib import Path

from slurm_releasable.errors import SetupError

PACKAGE = Path(__file__).resolve().parent
CONTENTS = (
    *("configure.ac", "Makefile.am", "src", "tests/c", "man", "etc", "packaging"),
    *("COPYING", "README.md", "docker", "scenarios"),
)
"""What a wheel carries beside the package."""
_BUILD_PRODUCTS = {"__pycache__", ".deps", ".libs", ".dirstamp", "Makefile", "Makefile.in"}
_BUILD_SUFFIXES = {".o", ".lo", ".la", ".so", ".a", ".pyc", ".log", ".trs", ".gcda", ".gcno"}


def _find_root() -> Path | None:
    folders = (PACKAGE / "_bundled", PACKAGE.parent.parent)
    return next((each for each in folders if (each / "docker" / "Dockerfile").is_file()), None)


def has_sources() -> bool:
    """The deb and the RPM have none."""
    return _find_root() is not None


def root() -> Path:
    """The folder that holds docker/, scenarios/, etc/ and the plugin's sources."""
    if folder := _find_root():
        return folder
    raise SetupError("this installation has only the site commands; install the harness with pip")


def demo_scenario() -> Path:
    return root() / "scenarios" / "handover" / "urgent-job-borrows-tokens.yaml"


def source_files(path: Path) -> Iterator[Path]:
    """The file, or the files under the folder in a fixed order, without build products."""
    if path.is_file():
        yield path
    elif path.is_dir():
        for child in sorted(path.iterdir()):
            built = child.name in _BUILD_PRODUCTS or child.suffix in _BUILD_SUFFIXES
            if not built and not child.name.endswith("~") and child.name != "_bundled":
                yield from source_files(child)


def cache_folder() -> Path:
    """Where the built plugins and planner are kept between runs."""
    folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "slurm-releasable"
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        cause = f"cannot make the cache folder {folder}: {error.strerror}; set XDG_CACHE_HOME"
        raise SetupError(cause) from None
    return folder
