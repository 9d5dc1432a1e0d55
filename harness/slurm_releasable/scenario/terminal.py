"""An interactive command, driven through pexpect."""

import contextlib

from pexpect.fdpexpect import fdspawn

from slurm_releasable.cluster.hosts import Hosts
from slurm_releasable.errors import SetupError


class Terminal:
    """A command on a terminal in the cluster. `child` is pexpect's."""

    def __init__(self, cluster: Hosts, command: str, host: str | None, user: str | None) -> None:
        self.process, self._socket = cluster.open_terminal(command, host=host, user=user)
        self.child = fdspawn(
            self._socket.fileno(), encoding="utf-8", codec_errors="replace", use_poll=True
        )

    def close(self) -> None:
        with contextlib.suppress(SetupError):
            self.process.kill()
        self._socket.close()
