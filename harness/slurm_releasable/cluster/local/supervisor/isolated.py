"""Hosts in namespaces of their own, joined by a bridge that has no way out."""

import os
import socket
import sys
from typing import Any, NoReturn

from . import filesystem, linux, network


def _continue_as_first_process() -> None:
    """Only a child enters a new process namespace. When it exits, the kernel kills the rest."""
    if child := os.fork():
        os.closerange(0, os.sysconf("SC_OPEN_MAX"))
        os.waitpid(child, 0)
        os._exit(0)


def enter(plan: dict[str, Any]) -> None:
    if os.geteuid():
        linux.become(0, 0)
    linux.unshare(linux.NEW_MOUNTS | linux.NEW_NETWORK | linux.NEW_PIDS)
    _continue_as_first_process()
    filesystem.stage(plan["shared"])
    linux.mount("proc", "/proc", "proc", os.ST_NOSUID | os.ST_NODEV | os.ST_NOEXEC)
    network.add_bridge(plan)


def start_host(plan: dict[str, Any], host: str, stream: int) -> None:
    """Return once its agent is about to start."""
    reader, writer = os.pipe()
    if not os.fork():
        try:
            _set_up_host(plan, host)
            _run_agent(plan, stream)
        except BaseException as error:
            os.write(writer, str(getattr(error, "strerror", None) or error).encode())
        os._exit(1)
    os.close(writer)
    with os.fdopen(reader) as failure:
        if cause := failure.read():
            raise OSError(cause)
    network.set_links(plan, "up", host)


def _set_up_host(plan: dict[str, Any], host: str) -> None:
    network.enter_host(plan, host)
    linux.unshare(linux.NEW_MOUNTS | linux.NEW_HOST_NAME | linux.NEW_IPC)
    socket.sethostname(host)
    linux.unshare(linux.NEW_PIDS)
    _continue_as_first_process()
    filesystem.enter(plan)
    if plan["only_user"]:
        linux.become(*plan["only_user"])


def _run_agent(plan: dict[str, Any], stream: int) -> NoReturn:
    """And be the host's init, which reaps orphans."""
    if not (agent := os.fork()):
        for descriptor in range(3):
            os.dup2(stream, descriptor)
        os.execv(sys.executable, plan["agent"])
    os.closerange(0, os.sysconf("SC_OPEN_MAX"))
    while os.wait()[0] != agent:
        pass
    os._exit(0)
