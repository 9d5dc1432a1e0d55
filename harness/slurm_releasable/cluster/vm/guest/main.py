"""Set the machine up, then serve each of the harness's streams in a process of its own.

A stream's first line is an order. The answer is one line: empty, or what failed. After `join`
the stream is an agent's. Forking saves the seconds that a new Python takes under emulation.
"""

import json
import os
import resource
import signal
import socket
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

from slurm_releasable.cluster.local.supervisor import linux
from slurm_releasable.cluster.vm.guest import hosts
from slurm_releasable.cluster.vm.multiplex import Multiplexer

_SWAP = "/dev/vda"
# Slurm closes every possible descriptor when it forks.
_OPEN_FILES = 4096


def _create(plan: dict[str, Any]) -> None:
    """The cluster before this one may have changed how the kernel swaps."""
    Path("/proc/sys/vm/swappiness").write_text("60")
    if len(Path("/proc/swaps").read_text().splitlines()) < 2:
        linux.swap_on(_SWAP)
    hosts.create(plan)


_ORDERS: dict[str, Callable[..., None]] = {
    "hello": lambda: None,
    "create": _create,
    "join": hosts.join,
    "unpack": hosts.unpack,
    "link": hosts.link,
    "destroy": hosts.destroy,
}


def _set_up() -> None:
    os.environ.update(PATH="/usr/sbin:/usr/bin", LANG="C.UTF-8")
    resource.setrlimit(resource.RLIMIT_NOFILE, (_OPEN_FILES, _OPEN_FILES))
    for kind, folder in (("proc", "/proc"), ("sysfs", "/sys"), ("cgroup2", "/sys/fs/cgroup")):
        linux.mount(kind, folder, kind)
    linux.mount("tmpfs", "/run", "tmpfs")
    subprocess.run(["modprobe", "--all", "overlay", "veth", "bridge", "virtio_blk"], check=True)
    subprocess.run(["mkswap", "--quiet", _SWAP], check=True)


def _obey(stream: int) -> NoReturn:
    try:
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        for descriptor in range(3):
            os.dup2(stream, descriptor)
        os.closerange(3, _OPEN_FILES)
        order, *arguments = json.loads(sys.stdin.buffer.readline())
        _ORDERS[order](*arguments)
        os.write(1, b"\n")
    except Exception as error:
        os.write(1, " ".join(str(error).split()).encode() + b"\n")
    finally:
        os._exit(0)


def _open_stream() -> int:
    ours, theirs = socket.socketpair()
    with theirs:
        if not os.fork():
            _obey(theirs.fileno())
    return ours.detach()


def main(port: int) -> None:
    """When this returns the kernel panics, which ends qemu."""
    _set_up()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # so the kernel reaps them
    Multiplexer(port, _open_stream).run([])
