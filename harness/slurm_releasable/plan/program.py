"""Find the planner, or build it from src/planner/ and the plugin's own core/."""

import hashlib
import os
import platform
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from slurm_releasable import bundled
from slurm_releasable.cluster import machine
from slurm_releasable.errors import ReleasableError, SetupError

PACKAGED = Path("/usr/libexec/slurm-releasable/releasable-planner")
_PLUGIN = "src/plugins/select/cons_tres_releasable"
_FOLDERS = ("src/common", f"{_PLUGIN}/core", "src/planner")
_FLAGS = ("-std=gnu11", "-O2", "-D_GNU_SOURCE", "-pthread")


def ensure_program(tell: Callable[[str], None]) -> Path:
    if not bundled.has_sources() and PACKAGED.is_file():
        return PACKAGED
    root = bundled.root()
    files = [path for name in _FOLDERS for path in bundled.source_files(root / name)]
    sources = {str(path.relative_to(root)): path.read_bytes() for path in files}
    digest = hashlib.sha256(repr((sources, _FLAGS, platform.platform())).encode()).hexdigest()
    program = bundled.cache_folder() / f"planner-{digest:.16}"
    if program.is_file():
        return program
    tell("building the planner; this is done once")
    try:
        with tempfile.TemporaryDirectory(dir=program.parent) as folder:
            built = Path(folder, "planner")
            if compiler := _compiler():
                _build(compiler, root, [path for path in files if path.suffix == ".c"], built)
            else:
                built.write_bytes(_build_in_image(sources, tell))
                built.chmod(0o755)
            built.replace(program)
    except OSError as error:
        cause = f"cannot build the planner in {program.parent}: {error.strerror}"
        raise SetupError(f"{cause}; set XDG_CACHE_HOME") from None
    return program


def _compiler() -> list[str]:
    choices = (shlex.split(os.environ.get("CC", "")), ["cc"], ["gcc"], ["clang"])
    return next((words for words in choices if words and shutil.which(words[0])), [])


def _build(compiler: Sequence[str], root: Path, sources: Sequence[Path], program: Path) -> None:
    """A pass calls many small functions in other files, so -flto saves a fifth where it works."""
    try:
        _compile([*compiler, "-flto"], root, sources, program)
    except SetupError:
        _compile(compiler, root, sources, program)


def _compile(compiler: Sequence[str], root: Path, sources: Sequence[Path], program: Path) -> None:
    def run(*arguments: str | Path) -> None:
        command = [*compiler, *_FLAGS, f"-I{root}/src", f"-I{root}/{_PLUGIN}", *arguments]
        done = subprocess.run(command, capture_output=True, text=True, errors="replace")
        if done.returncode:
            raise SetupError(f"{compiler[0]} cannot build the planner:\n{done.stderr[-2000:]}")

    objects = [program.with_name(f"{number}.o") for number in range(len(sources))]
    with ThreadPoolExecutor(machine.cores()) as pool:
        list(pool.map(lambda source, to: run("-c", source, "-o", to), sources, objects))
    run(*objects, "-o", program)


def _build_in_image(sources: dict[str, bytes], tell: Callable[[str], None]) -> bytes:
    """It is linked statically, so that it runs outside the image."""
    lack = "the planner needs a C compiler, such as gcc"
    if sys.platform != "linux":
        raise SetupError(f"{lack}; install one")
    units = [name for name in sources if name.endswith(".c")]
    try:
        # Nothing else of `releasable plan` needs the Docker library.
        from slurm_releasable.plan.image_build import build_in_image

        return build_in_image(sources, [*_FLAGS, "-Isrc", f"-I{_PLUGIN}", "-static", *units], tell)
    except (ReleasableError, ModuleNotFoundError) as error:
        raise SetupError(f"{lack}, or Docker to build it in: {error}") from None
