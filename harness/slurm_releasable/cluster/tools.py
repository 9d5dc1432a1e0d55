"""The archive that is unpacked into every cluster: site commands, stand-ins and etc/."""

import io
import tarfile
import time
from collections.abc import Mapping

from slurm_releasable import bundled
from slurm_releasable.cluster.layout import Layout

COMMANDS = {
    "solver": "stand_ins.solver",
    "abaqus": "stand_ins.abaqus",
    "gate": "stand_ins.gate",
    "lmutil": "stand_ins.lmutil",
    "stand-in-server": "stand_ins.server",
    "releasable": "slurm_releasable.cli",
}
_HARNESS_ONLY = {"cluster", "scenario", "replay", "chaos"}
_LAUNCHER = """\
#!{python} -I{flags}
import os, sys
sys.path = [{library!r}, *sys.path, *{python_path!r}]
os.environ.setdefault("STAND_IN_FOLDER", {folder!r})
os.environ.setdefault("STAND_IN_SERVER", {server!r})
from {module} import main
main()
"""


def archive(files: Mapping[str, bytes]) -> bytes:
    """A tar of the files. Scripts are executable, as a wheel does not always keep that."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as tar:
        for name, data in files.items():
            member = tarfile.TarInfo(name)
            member.size, member.mtime = len(data), int(time.time()) - 1
            member.mode = 0o755 if data.startswith(b"#!") else 0o644
            tar.addfile(member, io.BytesIO(data))
    return buffer.getvalue()


def tool_files(layout: Layout, server_host: str) -> dict[str, bytes]:
    """By their path under `layout.tools`."""
    root, package = bundled.root(), bundled.PACKAGE
    files = {}
    for path in bundled.source_files(package):
        if path.relative_to(package).parts[0] not in _HARNESS_ONLY:
            files[f"lib/{path.relative_to(package.parent)}"] = path.read_bytes()
    for path in bundled.source_files(root / "docker" / "stand_ins"):
        files[f"lib/stand_ins/{path.name}"] = path.read_bytes()
    for path in bundled.source_files(root / "etc"):
        files[str(path.relative_to(root))] = path.read_bytes()
    for name, module in COMMANDS.items():
        files[f"bin/{name}"] = _LAUNCHER.format(
            python=layout.python,
            flags="S" if module.startswith("stand_ins") else "",
            library=f"{layout.tools}/lib",
            python_path=layout.python_path,
            folder=layout.stand_ins,
            server=f"{layout.license_port}@{server_host}",
            module=module,
        ).encode()
    return files
