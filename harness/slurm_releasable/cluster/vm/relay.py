"""The process that owns one qemu, and joins those who connect to its socket to the guest.

It runs apart from the harness, in the machine's folder. When its input closes, even because the
harness was killed, it ends qemu and removes the folder, unless the machine is to be kept.
"""

import contextlib
import io
import os
import shutil
import signal
import socket
import subprocess
import sys
import zipfile
from pathlib import Path

from slurm_releasable.cluster.local.supervisor import linux
from slurm_releasable.cluster.vm.multiplex import Multiplexer

SOCKET, CONSOLE, KEPT, SWAP = "socket", "console.log", "kept", "swap"
_ENDINGS = (signal.SIGTERM, signal.SIGHUP, signal.SIGINT)
_GUEST_CODE = (
    *("agent/*.py", "vm/guest/*.py", "vm/multiplex.py"),
    *(f"local/supervisor/{name}.py" for name in ("filesystem", "linux", "network")),
)


def _guest_code() -> bytes:
    """As docker/guest/init reads it."""
    cluster = Path(__file__).parents[1]
    paths = [path for pattern in _GUEST_CODE for path in cluster.glob(pattern)]
    files = {path.relative_to(cluster.parents[1]): path.read_bytes() for path in paths}
    files |= {folder / "__init__.py": b"" for path in files for folder in path.parents[:-1]}
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for path, data in files.items():
            archive.writestr(str(path), data)
    return b"%10d%s" % (len(buffer.getvalue()), buffer.getvalue())


def _start_qemu(argv: list[str], port: socket.socket) -> subprocess.Popen[bytes]:
    with port, Path(CONSOLE).open("ab") as console:
        return subprocess.Popen(
            [*argv, "-chardev", f"socket,id=port,fd={port.fileno()}"],
            stdin=subprocess.DEVNULL,
            stdout=console,
            stderr=console,
            pass_fds=[port.fileno()],
            start_new_session=True,
            preexec_fn=linux.die_with_parent,
        )


def _relay(listener: socket.socket, port: socket.socket) -> None:
    """Until qemu ends, or the harness does and has not kept the machine."""
    streams = Multiplexer(port.detach())
    streams.send_first(_guest_code())
    watched = [listener.fileno(), sys.stdin.fileno()]
    with listener, contextlib.closing(streams):
        while (ready := streams.run(watched)) is not None:
            if ready == listener.fileno():
                streams.open(listener.accept()[0].detach())
            elif Path(KEPT).exists():
                watched.remove(ready)
            else:
                return


def main(listener: str, *argv: str) -> None:
    for number in _ENDINGS:
        signal.signal(number, lambda *_: sys.exit())
    ours, theirs = socket.socketpair()
    qemu = _start_qemu(list(argv), theirs)
    try:
        _relay(socket.socket(fileno=int(listener)), ours)
    finally:
        signal.pthread_sigmask(signal.SIG_BLOCK, _ENDINGS)
        with contextlib.suppress(ProcessLookupError):
            os.killpg(qemu.pid, signal.SIGKILL)
        qemu.wait()
        Path(SWAP).unlink(missing_ok=True)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, _ENDINGS)
    sys.stdin.read()  # The harness may want the console log of a qemu that has failed.
    if not Path(KEPT).exists():
        shutil.rmtree(Path.cwd(), ignore_errors=True)
