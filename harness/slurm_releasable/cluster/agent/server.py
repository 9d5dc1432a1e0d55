"""Answer requests, one JSON line each, from standard input until it closes."""

import base64
import json
import sys
import threading
from collections.abc import Callable
from typing import Any

from . import commands, daemons, files, job_memory, sockets
from .job_processes import JobProcesses
from .scontrol import Scontrol

_write_lock = threading.Lock()


def _send(message: dict[str, Any]) -> None:
    line = json.dumps(message).encode() + b"\n"
    with _write_lock:
        sys.stdout.buffer.write(line)
        sys.stdout.buffer.flush()


def _answer(number: int, operation: Callable[..., Any], arguments: dict[str, Any]) -> None:
    try:
        _send({"id": number, "result": operation(**arguments)})
    except Exception as error:
        _send({"id": number, "error": str(error) or type(error).__name__})


def _start_command(number: int, arguments: dict[str, Any]) -> commands.Command:
    def forward(stream: str, data: bytes) -> None:
        _send({"id": number, "stream": stream, "data": base64.b64encode(data).decode()})

    command = commands.Command(forward)
    threading.Thread(target=_answer, args=(number, command.run, arguments), daemon=True).start()
    return command


def serve() -> None:
    operations: dict[str, Callable[..., Any]] = {
        "start_daemon": daemons.start,
        "stop_daemon": daemons.stop,
        "daemon_state": daemons.state,
        "listens": daemons.listens,
        "has_silent_client": sockets.has_silent_client,
        "write_files": files.write,
        "read_files": files.read,
        "job_processes": JobProcesses().changes,
        "job_memory": job_memory.read,
        "scontrol": Scontrol().show,
    }
    running: dict[int, commands.Command] = {}
    for line in sys.stdin.buffer:
        request = json.loads(line)
        number, name, arguments = request["id"], request["operation"], request["arguments"]
        if name == "run":
            running = {key: each for key, each in running.items() if not each.ended}
            running[number] = _start_command(number, arguments)
        elif name in operations:
            work = (number, operations[name], arguments)
            threading.Thread(target=_answer, args=work, daemon=True).start()
        elif command := running.get(number):
            if name == "input":
                command.feed(base64.b64decode(arguments["data"]))
            else:
                command.kill()
    for command in running.values():
        command.kill()
