"""One cluster's hosts. Each has its own namespaces, cgroup tree and writable layer on the disk."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from slurm_releasable.cluster.agent import pace
from slurm_releasable.cluster.agent.server import serve
from slurm_releasable.cluster.local.supervisor import filesystem, linux, network

_FOLDER = Path("/run/cluster")
_CGROUPS = Path("/sys/fs/cgroup/cluster")
_OWN = linux.NEW_MOUNTS | linux.NEW_HOST_NAME | linux.NEW_IPC | linux.NEW_PIDS | linux.NEW_CGROUPS
_CONTROLLERS = "+cpu +cpuset +io +memory +pids"
_END_SECONDS = 60


def create(plan: dict[str, Any]) -> None:
    """`VmCluster.create_hosts` makes the plan."""
    _FOLDER.mkdir()
    (_FOLDER / "plan").write_text(json.dumps(plan))
    for path in plan["shared"]:
        _copy_folders(Path(path), _shared(path))
    _delegate(_CGROUPS.parent)
    _delegate(_CGROUPS)
    (_CGROUPS / ".network").mkdir()
    _enter_cgroup(_CGROUPS / ".network")
    linux.unshare(linux.NEW_NETWORK)
    network.add_bridge(plan)
    _start_holder(".network", lambda: None)
    for host in plan["addresses"]:
        _wait(_fork(_create_host, plan, host))
    network.set_links(plan, "up", *plan["addresses"])


def join(host: str, slowness: int) -> None:
    """Be an agent on the host."""

    def be_agent() -> None:
        # slurmd rearranges the cgroup that it starts in, so that must be no other agent's or
        # init's. It refuses one that has a process from outside the host, such as our parent.
        cgroup = Path(f"/sys/fs/cgroup/system.slice/agent-{os.urandom(4).hex()}.service")
        cgroup.mkdir()
        _enter_cgroup(cgroup)
        pace.slowness = slowness
        serve()

    linux.join(_holder(host), _OWN | linux.NEW_NETWORK)
    _wait(_fork(be_agent))


def unpack(host: str, folder: str, size: int) -> None:
    """A tar of that size follows the order."""
    linux.join(_holder(host), linux.NEW_MOUNTS)
    command = ["tar", "-x", "--no-same-owner", "-C", folder]
    subprocess.run(command, input=sys.stdin.buffer.read(size), check=True)


def link(state: str, host: str) -> None:
    linux.join(_holder(".network"), linux.NEW_NETWORK)
    network.set_links(json.loads((_FOLDER / "plan").read_text()), state, host)


def destroy() -> None:
    """The namespaces, with their mounts and links, go with their last process."""
    (_CGROUPS / "cgroup.kill").write_text("1")
    deadline = time.monotonic() + _END_SECONDS
    while "populated 1" in (_CGROUPS / "cgroup.events").read_text():
        if time.monotonic() > deadline:
            raise OSError("a process of the cluster does not end")
        time.sleep(0.02)
    for folder, _, _ in os.walk(_CGROUPS, topdown=False):
        Path(folder).rmdir()
    shutil.rmtree(_FOLDER)


def _fork(work: Callable[..., None], *arguments: object) -> int:
    if child := os.fork():
        return child
    try:
        work(*arguments)
    except BaseException as error:
        os.write(1, f"{error}; ".encode())
        os._exit(1)
    os._exit(0)


def _wait(child: int) -> None:
    if os.waitpid(child, 0)[1]:
        raise OSError("a process that the harness needs has failed")


def _start_holder(name: str, set_up: Callable[[], None]) -> None:
    """A process that keeps the namespaces, and reaps their orphans."""
    reader, writer = os.pipe()

    def hold() -> None:
        set_up()
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        os.write(writer, b"+")
        os.closerange(0, os.sysconf("SC_OPEN_MAX"))
        while True:
            signal.pause()

    child = _fork(hold)
    os.close(writer)
    if not os.read(reader, 1):
        _wait(child)
    (_FOLDER / f"{name}.pid").write_text(str(child))


def _holder(name: str) -> int:
    return int((_FOLDER / f"{name}.pid").read_text())


def _shared(path: str) -> Path:
    return _FOLDER / "shared" / path.lstrip("/")


def _copy_folders(source: Path, target: Path) -> None:
    """With their owners and modes, as Docker fills a volume."""
    facts = source.stat()
    target.mkdir(parents=True)
    target.chmod(facts.st_mode)
    os.chown(target, facts.st_uid, facts.st_gid)
    for child in filter(Path.is_dir, source.iterdir()):
        _copy_folders(child, target / child.name)


def _delegate(cgroup: Path) -> None:
    cgroup.mkdir(exist_ok=True)
    (cgroup / "cgroup.subtree_control").write_text(_CONTROLLERS)


def _enter_cgroup(cgroup: Path) -> None:
    (cgroup / "cgroup.procs").write_text("0")


def _create_host(plan: dict[str, Any], host: str) -> None:
    network.enter_host(plan, host)
    # The tree that systemd would make. A cgroup namespace has its root where it was made.
    cgroup = _CGROUPS / host
    (cgroup / "init.scope").mkdir(parents=True)
    _enter_cgroup(cgroup)
    linux.unshare(linux.NEW_CGROUPS | linux.NEW_PIDS)
    _enter_cgroup(cgroup / "init.scope")
    _delegate(cgroup)
    _delegate(cgroup / "system.slice")
    _start_holder(host, lambda: _enter_root(plan, host))


def _enter_root(plan: dict[str, Any], host: str) -> None:
    linux.unshare(linux.NEW_MOUNTS | linux.NEW_HOST_NAME | linux.NEW_IPC)
    socket.sethostname(host)
    upper, work, root = (_FOLDER / "hosts" / host / name for name in ("upper", "work", "root"))
    for folder in (upper, work, root):
        folder.mkdir(parents=True)
    layers = f"lowerdir=/,upperdir={upper},workdir={work}"
    linux.mount("overlay", str(root), "overlay", options=layers)
    for path in plan["shared"]:
        linux.mount(str(_shared(path)), f"{root}{path}", flags=linux.BIND)
    linux.mount("tmpfs", f"{root}/dev", "tmpfs", options="mode=755")
    filesystem.make_devices(root)
    filesystem.move_to(root)
    linux.mount("sysfs", "/sys", "sysfs")
    linux.mount("cgroup2", "/sys/fs/cgroup", "cgroup2")
    for path, options in plan["in_memory"].items():
        Path(path).mkdir(parents=True, exist_ok=True)
        linux.mount("tmpfs", path, "tmpfs", options=options)
    Path(plan["spool"], host).mkdir()  # Else each step must survey the hardware anew.
    linux.mount("", "/", flags=linux.RECURSIVE | linux.SHARED)  # as under systemd
    lines = [f"{address} {name}\n" for name, address in plan["addresses"].items()]
    Path("/etc/hosts").write_text("".join(["127.0.0.1 localhost\n", *lines]))
