"""Read a plan, start its hosts, then obey orders. Each line gets one: empty, or what failed."""

import contextlib
import json
import os
import resource
import signal
import subprocess
import sys
from pathlib import Path
from typing import Any

from . import folder, isolated, linux, network, processes

# Slurm closes every possible descriptor when it forks.
_OPEN_FILES = 16384


def _answer(text: str = "") -> None:
    os.write(1, " ".join(text.split()).encode() + b"\n")


def _reap(*_: object) -> None:
    with contextlib.suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass


def _start(plan: dict[str, Any], cleanup: contextlib.ExitStack) -> None:
    limit = min(_OPEN_FILES, resource.getrlimit(resource.RLIMIT_NOFILE)[1])
    resource.setrlimit(resource.RLIMIT_NOFILE, (limit, limit))
    os.umask(0o022)
    for stream in plan["streams"].values():
        os.set_inheritable(stream, False)
    if "folder" in plan:
        linux.adopt_orphans()
        cleanup.enter_context(folder.owned(Path(plan["folder"])))
    else:
        isolated.enter(plan)
    for host, stream in plan["streams"].items():
        if "folder" in plan:
            subprocess.Popen(plan["agent"], stdin=stream, stdout=stream, stderr=stream)
            signal.signal(signal.SIGCHLD, _reap)
        else:
            isolated.start_host(plan, host, stream)
        os.close(stream)


def _obey(plan: dict[str, Any], order: str, *arguments: str) -> None:
    if order == "link":
        network.set_links(plan, *arguments)
    else:
        processes.crash_steps(*arguments)


def main() -> None:
    # A signal that the caller ignores, as under nohup, would else stay ignored in every job.
    for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGINT, signal.SIGQUIT):
        signal.signal(number, lambda *_: sys.exit())
    for number in (signal.SIGTSTP, signal.SIGTTIN, signal.SIGTTOU):
        signal.signal(number, signal.SIG_DFL)
    with contextlib.ExitStack() as cleanup, contextlib.suppress(BrokenPipeError):
        try:
            if line := sys.stdin.readline():
                plan = json.loads(line)
                _start(plan, cleanup)
                _answer()
                for line in sys.stdin:
                    _obey(plan, *json.loads(line))
                    _answer()
        except OSError as error:
            _answer(": ".join(filter(None, [error.filename, error.strerror])) or str(error))
