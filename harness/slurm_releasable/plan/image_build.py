"""Compile a program in the harness's image, for a machine that has no compiler."""

import io
import tarfile
from collections.abc import Callable, Sequence

from slurm_releasable.cluster.docker.build_container import build_container
from slurm_releasable.cluster.docker.image import ensure_image


def build_in_image(
    sources: dict[str, bytes], arguments: Sequence[str], tell: Callable[[str], None]
) -> bytes:
    with build_container(ensure_image(tell)) as container:
        container.put(sources)
        container.run(["mkdir", "out"], check=True)
        container.run(["gcc", *arguments, "-o", "out/program"], check=True, timeout=600)
        with tarfile.open(fileobj=io.BytesIO(container.pack("out"))) as archive:
            program = archive.extractfile("./program")
            assert program
            return program.read()
