"""Build the image from docker/Dockerfile, once for each content."""

import collections
import contextlib
import fcntl
import hashlib
import io
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import docker.errors

from slurm_releasable import bundled
from slurm_releasable.cluster import tools
from slurm_releasable.cluster.base import Progress
from slurm_releasable.cluster.docker.engine import api, doing
from slurm_releasable.errors import MissingToolError, SetupError

_DEBIAN = "debian:13-slim"
_OWN_BASE = "slurm-releasable-base:13"
_TERMINAL_CODE = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]")
"""Docker colors red whatever a step writes to standard error."""


@contextlib.contextmanager
def build_lock(name: str, progress: Progress) -> Iterator[None]:
    """Runs that start side by side build a thing once."""
    with (bundled.cache_folder() / f"{name}.lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            progress(f"waiting for another run to build the {name}")
            fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def exists(image: str) -> bool:
    try:
        api().inspect_image(image)
    except docker.errors.NotFound:
        return False
    return True


def ensure_image(progress: Progress) -> str:
    """The image's tag. RELEASABLE_BASE_IMAGE names another Debian 13 base."""
    dockerfile = (bundled.root() / "docker" / "Dockerfile").read_bytes()
    base = os.environ.get("RELEASABLE_BASE_IMAGE", "")
    tag = f"slurm-releasable:{hashlib.sha256(dockerfile + base.encode()).hexdigest()[:12]}"
    with doing("build the image"):
        if not exists(tag):
            with build_lock("image", progress):
                if not exists(tag):
                    build(tag, {"Dockerfile": dockerfile}, base or _debian(progress), progress)
    return tag


def build(tag: str, context: dict[str, bytes], base: str, progress: Progress) -> None:
    """Build a Dockerfile that takes the argument BASE. RELEASABLE_BUILD_NETWORK may be `host`."""
    progress("building the image, which takes a few minutes, once")
    last_lines: collections.deque[str] = collections.deque(maxlen=15)
    for message in api().build(
        fileobj=io.BytesIO(tools.archive(context)),
        custom_context=True,
        tag=tag,
        buildargs={"BASE": base},
        network_mode=os.environ.get("RELEASABLE_BUILD_NETWORK"),
        forcerm=True,
        decode=True,
    ):
        if "error" in message:
            lines = "\n    ".join(last_lines)
            raise SetupError(f"the image did not build: {message['error'][-200:]}\n    {lines}")
        text = _TERMINAL_CODE.sub("", message.get("stream", ""))
        for line in filter(str.strip, text.splitlines()):
            last_lines.append(line)
            progress(f"building the image: {line.strip()[:70]}")


def _debian(progress: Progress) -> str:
    for image in (_DEBIAN, _OWN_BASE):
        if exists(image):
            return image
    progress(f"pulling {_DEBIAN}")
    with contextlib.suppress(docker.errors.DockerException, OSError):
        api().pull(_DEBIAN)
    if exists(_DEBIAN):
        return _DEBIAN
    progress(f"{_DEBIAN} cannot be pulled; making a base from Debian's packages")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        base = Path(folder, "base.tar")
        _run([_mmdebstrap(Path(folder)), "--variant=minbase", "trixie", str(base)], folder)
        repository, tag = _OWN_BASE.split(":")
        api().import_image_from_file(str(base), repository, tag)
    if not exists(_OWN_BASE):
        raise SetupError("Docker did not import the base image")
    return _OWN_BASE


def _mmdebstrap(folder: Path) -> str:
    """The machine's own, or a copy unpacked into the folder, so that nothing is installed."""
    if found := shutil.which("mmdebstrap"):
        return found
    if not shutil.which("apt-get"):
        raise MissingToolError(
            f"{_DEBIAN} cannot be pulled, and making a base needs mmdebstrap or apt-get. "
            "Install mmdebstrap, or name a Debian 13 image in RELEASABLE_BASE_IMAGE"
        )
    (folder / "lists" / "partial").mkdir(parents=True)
    apt = ["apt-get", "-o", f"Dir::State::Lists={folder}/lists", "-o", f"Dir::Cache={folder}"]
    # One source that fails does not matter if the download then works.
    subprocess.run([*apt, "update"], capture_output=True, check=False)
    _run([*apt, "download", "mmdebstrap"], str(folder))
    _run(["dpkg-deb", "--extract", str(next(folder.glob("mmdebstrap*.deb"))), "tool"], str(folder))
    return str(folder / "tool/usr/bin/mmdebstrap")


def _run(argv: list[str], folder: str) -> None:
    done = subprocess.run(argv, cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode:
        lines = "\n    ".join((done.stdout + done.stderr).splitlines()[-10:])
        raise SetupError(
            f"could not make a base image; name a Debian 13 one in RELEASABLE_BASE_IMAGE. "
            f"{Path(argv[0]).name} said:\n    {lines}"
        )
