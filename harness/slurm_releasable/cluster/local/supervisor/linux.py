"""The system calls that Python 3.11 has no function for."""

import ctypes
import os
import signal
from pathlib import Path

NEW_MOUNTS = 0x00020000
NEW_CGROUPS = 0x02000000
NEW_HOST_NAME = 0x04000000
NEW_IPC = 0x08000000
NEW_USERS = 0x10000000
NEW_PIDS = 0x20000000
NEW_NETWORK = 0x40000000

READ_ONLY = 0x1
REMOUNT = 0x20
BIND = 0x1000
MOVE = 0x2000
RECURSIVE = 0x4000
SLAVE = 0x80000
SHARED = 0x100000

_SET_PARENT_DEATH_SIGNAL = 1
_SET_CHILD_SUBREAPER = 36
_libc = ctypes.CDLL(None, use_errno=True)


def _check(result: int, action: str) -> None:
    if result:
        number = ctypes.get_errno()
        raise OSError(number, f"cannot {action}: {os.strerror(number)}")


def unshare(flags: int) -> None:
    _check(_libc.unshare(flags), "make namespaces")


def join(pid: int, flags: int) -> None:
    """Enter those namespaces of that process."""
    process = os.pidfd_open(pid)
    _check(_libc.setns(process, flags), "enter namespaces")
    os.close(process)


def swap_on(device: str) -> None:
    _check(_libc.swapon(os.fsencode(device), 0), f"swap to {device}")


def mount(source: str, target: str, kind: str = "", flags: int = 0, options: str = "") -> None:
    texts = map(os.fsencode, (source, target, kind))
    _check(_libc.mount(*texts, ctypes.c_ulong(flags), options.encode()), f"mount {target}")


def adopt_orphans() -> None:
    """slurmstepd leaves its parent, and must still be our descendant."""
    _check(_libc.prctl(_SET_CHILD_SUBREAPER, ctypes.c_ulong(1), 0, 0, 0), "adopt orphans")


def die_with_parent() -> None:
    number = ctypes.c_ulong(signal.SIGKILL)
    _check(_libc.prctl(_SET_PARENT_DEATH_SIGNAL, number, 0, 0, 0), "follow the parent")


def become(uid: int, gid: int) -> None:
    """Enter a user namespace in which this user has those ids."""
    own_uid, own_gid = os.geteuid(), os.getegid()
    unshare(NEW_USERS)
    Path("/proc/self/setgroups").write_text("deny")
    Path("/proc/self/uid_map").write_text(f"{uid} {own_uid} 1")
    Path("/proc/self/gid_map").write_text(f"{gid} {own_gid} 1")
