"""Build the virtual machine's kernel and root disk from the image, once for each content."""

import hashlib
import os
import shutil
import tarfile
from collections.abc import Sequence
from pathlib import Path

from slurm_releasable import bundled
from slurm_releasable.cluster.base import Progress
from slurm_releasable.cluster.docker.build_container import FOLDER, build_container
from slurm_releasable.cluster.docker.engine import api, doing
from slurm_releasable.cluster.docker.image import build_lock
from slurm_releasable.errors import SetupError

_MOST_CACHED = 3
"""Each takes over 1 GB."""


def ensure_disk(image: str, packages: Sequence[str], progress: Progress) -> Path:
    """A folder with the files `kernel` and `disk`. The disk has those Debian packages too."""
    sources = bundled.source_files(bundled.root() / "docker" / "guest")
    scripts = {path.name: path.read_bytes() for path in sources}
    digest = hashlib.sha256(repr((image, scripts, sorted(packages))).encode()).hexdigest()[:16]
    folder = bundled.cache_folder() / f"guest-{digest}"
    if not folder.exists():
        with build_lock("virtual machine's disk", progress):
            if not folder.exists():
                progress("building the virtual machine's disk, which takes a minute, once")
                _build(image, scripts, packages, folder)
    folder.touch()
    for old in sorted(folder.parent.glob("guest-*"), key=os.path.getmtime)[:-_MOST_CACHED]:
        shutil.rmtree(old, ignore_errors=True)
    return folder


def _build(image: str, scripts: dict[str, bytes], packages: Sequence[str], folder: Path) -> None:
    with doing("inspect the image"):
        if (kind := api().inspect_image(image)["Architecture"]) != "amd64":
            raise SetupError(f"the virtual machine is an x86-64 one, but the image is for {kind}")
    network = os.environ.get("RELEASABLE_BUILD_NETWORK") or "default"
    with build_container(image, NetworkMode=network) as container:
        container.put(scripts)
        result = container.run(["./build-disk", *packages], timeout=3600)
        if result.status != 0:
            lines = "\n    ".join((result.stderr or result.stdout).splitlines()[-15:])
            raise SetupError(f"the virtual machine's disk did not build:\n    {lines}")
        draft = folder.with_name("draft-guest")
        try:
            draft.mkdir(exist_ok=True)
            for name in ("kernel", "disk"):
                container.download(f"{FOLDER}/out/{name}", draft / name)
            draft.rename(folder)
        except (OSError, tarfile.TarError) as error:
            cause = getattr(error, "strerror", None) or error
            raise SetupError(f"cannot save the disk in {folder.parent}: {cause}") from None
        finally:
            shutil.rmtree(draft, ignore_errors=True)
