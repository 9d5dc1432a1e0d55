"""Build the plugins for the image's Slurm, compiling only what has changed since last time."""

import hashlib
import io
import tarfile
from collections.abc import Iterable
from pathlib import Path

from slurm_releasable import bundled
from slurm_releasable.cluster.base import Progress
from slurm_releasable.cluster.docker.build_container import SLURM_SOURCE, build_container
from slurm_releasable.cluster.docker.image import build_lock
from slurm_releasable.errors import SetupError

_INPUTS = ("configure.ac", "Makefile.am", "src", "tests/c")
_INSTALLED_ONLY = ("man", "etc", "packaging", "COPYING", "README.md")
_MOST_CACHED = 12
_SANITIZE = "-g -O1 -fno-omit-frame-pointer -fsanitize=address"

# Only files that differ are copied, so that make sees only those as new.
_BUILD = f"""\
set -e
mkdir -p tree
(cd new && find . -type f | while read -r file; do
    cmp -s "$file" "../tree/$file" || cp --parents "$file" ../tree
done)
cd tree
if [ ! -f Makefile ]; then
    autoreconf -i
    ./configure --with-slurm-source={SLURM_SOURCE} --with-plugindir=/plugins ${{1:+"CFLAGS=$1"}}
    rm -rf autom4te.cache
fi
make -j"$(nproc)" install DESTDIR="$PWD/../installed"
"""


def source_files(
    names: Iterable[str] = _INPUTS + _INSTALLED_ONLY, root: Path | None = None
) -> dict[str, bytes]:
    """The project's files, by their path from its root."""
    root = root or bundled.root()
    paths = (path for name in names for path in bundled.source_files(root / name))
    files = {str(path.relative_to(root)): path.read_bytes() for path in paths}
    return {name: data for name, data in files.items() if not data.startswith(b"\x7fELF")}


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def _store(path: Path, data: bytes) -> None:
    draft = path.with_suffix(".part")
    draft.write_bytes(data)
    draft.replace(path)
    kind = path.name.partition("-")[0]
    kept = sorted(path.parent.glob(f"{kind}-*.tar"), key=lambda each: each.stat().st_mtime)
    for old in kept[:-_MOST_CACHED]:
        old.unlink(missing_ok=True)


def _build(
    image: str, flags: str, inputs: dict[str, bytes], root: Path | None, progress: Progress
) -> bytes:
    recipe = [data for name, data in inputs.items() if name.endswith((".ac", ".am"))]
    tree = bundled.cache_folder() / f"tree-{_digest(image, flags, _BUILD, recipe, [*inputs])}.tar"
    progress("compiling the plugin" if tree.exists() else "configuring and compiling the plugin")
    with build_container(image) as container:
        if tree.exists():
            container.unpack(tree.read_bytes(), "tree")
        container.put(source_files(_INSTALLED_ONLY, root) | inputs, "new")
        result = container.run(["sh", "-c", _BUILD, "sh", flags], timeout=1800)
        if result.status != 0:
            lines = "\n    ".join((result.stderr or result.stdout).splitlines()[-30:])
            raise SetupError(f"the plugin did not build:\n    {lines}")
        _store(tree, container.pack("tree"))
        return container.pack("installed/plugins")


def ensure_plugins(
    image: str, progress: Progress, asan: bool = False, root: Path | None = None
) -> dict[str, bytes]:
    """The shared objects, by file name. `root` is another version of the project to build."""
    flags = _SANITIZE if asan else ""
    inputs = source_files(_INPUTS, root)
    built = bundled.cache_folder() / f"plugins-{_digest(image, flags, _BUILD, inputs)}.tar"
    if not built.exists():
        with build_lock("plugin", progress):
            if not built.exists():
                _store(built, _build(image, flags, inputs, root, progress))
    built.touch()
    with tarfile.open(fileobj=io.BytesIO(built.read_bytes())) as tar:
        members = (member for member in tar if member.name.endswith(".so"))
        return {
            Path(each.name).name: file.read() for each in members if (file := tar.extractfile(each))
        }
