"""The harness's end of a cluster's supervisor."""

import contextlib
import json
import socket
import subprocess
import sys
import threading
from pathlib import Path
from typing import Any

from slurm_releasable.cluster.connection import AGENT_ARGUMENTS, Connection, over_socket
from slurm_releasable.errors import SetupError

_START = "import sys; sys.path.insert(0, sys.argv[1]); from supervisor.main import main; main()"


class Supervisor:
    def __init__(self) -> None:
        self._process: subprocess.Popen[str] | None = None
        self._lock = threading.Lock()

    def start(self, plan: dict[str, Any], hosts: list[str]) -> dict[str, Connection]:
        """An agent on each host."""
        pairs = {host: socket.socketpair() for host in hosts}
        streams = {host: theirs.fileno() for host, (_, theirs) in pairs.items()}
        try:
            self._process = subprocess.Popen(
                [sys.executable, "-I", "-S", "-c", _START, str(Path(__file__).parent)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
                cwd="/",
                # Nothing of the caller's, such as SLURM_CONF, may reach the cluster.
                env={"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8"} | plan["environment"],
                pass_fds=list(streams.values()),
                start_new_session=True,
            )
            self.tell(plan | {"streams": streams, "agent": [sys.executable, *AGENT_ARGUMENTS]})
        except BaseException:
            for ours, _ in pairs.values():
                ours.close()
            raise
        finally:
            for _, theirs in pairs.values():
                theirs.close()
        return {host: over_socket(host, ours) for host, (ours, _) in pairs.items()}

    def tell(self, order: object) -> None:
        assert self._process and self._process.stdin and self._process.stdout
        with self._lock:
            with contextlib.suppress(OSError, ValueError):
                print(json.dumps(order), file=self._process.stdin, flush=True)
            answer = "" if self._process.stdout.closed else self._process.stdout.readline()
        if answer != "\n":
            raise SetupError(answer.strip() or "the cluster's processes were killed")

    def stop(self) -> None:
        """Return once every process and file of the cluster has gone."""
        with self._lock:
            if self._process and self._process.returncode is None:
                self._process.communicate()
