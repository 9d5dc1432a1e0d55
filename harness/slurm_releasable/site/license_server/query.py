"""Ask a live server through its vendor's own utility."""

import os
import re
import shutil
import time
from pathlib import Path

from slurm_releasable.errors import InputError, ReleasableError, SetupError
from slurm_releasable.site.license_server.formats import MAX_STATUS_CHARACTERS, parse_status
from slurm_releasable.site.license_server.model import NO_ANSWER, Report, ServerUnavailableError
from slurm_releasable.site.program import ProgramTimeoutError, run_program

_UTILITIES = {
    "lmutil": "flexlm",
    "lmstat": "flexlm",
    "rlmutil": "rlm",
    "rlmstat": "rlm",
    "DSLicSrv": "dsls",
    "lmxendutil": "lmx",
    "almutil": "lmx",
    "lstc_qrun": "lsdyna",
}
_ADDRESS = re.compile(r"(?:(\d*)@)?(\w[\w.-]*)(?::(\d+))?")
_DSLS_ADMIN_PORT = "4084"


def query_server(
    server: str, program: str | None, format_name: str | None, timeout: float
) -> Report:
    """With no `program`, each known utility on PATH is tried in turn, within the one timeout."""
    if not server or server.startswith("-"):
        raise InputError(f"--server {server!r} is not a server; write PORT@HOST")
    deadline = time.monotonic() + timeout
    failures: list[ReleasableError] = []
    for path, kind in _candidates(program, format_name):
        try:
            return _ask(_command(path, kind, server), max(0.01, deadline - time.monotonic()))
        except ReleasableError as error:
            failures.append(error)
    raise failures[0]


def _candidates(program: str | None, format_name: str | None) -> list[tuple[str, str]]:
    if program:
        kind = format_name or _UTILITIES.get(Path(program).name)
        if kind is None:
            raise InputError(f"cannot tell from its name what {program} is; add --format")
        return [(program, kind)]
    names = [name for name, kind in _UTILITIES.items() if format_name in (None, kind)]
    found: dict[str, str] = {}
    for name in names:
        if path := shutil.which(name):
            found.setdefault(_UTILITIES[name], path)
    if not found:
        raise SetupError(f"none of {', '.join(names)} is on PATH; name one with --program")
    return [(path, kind) for kind, path in found.items()]


def _command(path: str, kind: str, server: str) -> list[str]:
    if kind in ("flexlm", "rlm"):
        verb = "lmstat" if kind == "flexlm" else "rlmstat"
        return [path, *([] if Path(path).name == verb else [verb]), "-a", "-c", server]
    address = _ADDRESS.fullmatch(server)
    if not address:
        raise InputError(f"--server {server!r} is not a server; write PORT@HOST")
    host, port = address[2], address[1] or address[3]
    if kind == "dsls":
        script = f"connect {host} {port or _DSLS_ADMIN_PORT}; getLicenseUsage -csv"
        return [path, "-admin", "-run", script]
    if kind == "lmx":
        return [path, "-licstat", "-host", host, *(["-port", port] if port else [])]
    return [path, "-s", f"{port}@{host}" if port else host, "-R"]


def _ask(command: list[str], timeout: float) -> Report:
    environment = {**os.environ, "LC_ALL": "C"}
    try:
        finished = run_program(command, timeout, environment, MAX_STATUS_CHARACTERS)
    except ProgramTimeoutError as error:
        raise ServerUnavailableError(NO_ANSWER, str(error)) from None
    if finished.status < 0:
        raise ServerUnavailableError(NO_ANSWER, f"{command[0]} died of signal {-finished.status}")
    # The exit status says little: lmstat gives 0 for a dead server, and not 0 for one of several.
    return parse_status(f"{finished.output}\n{finished.errors}", f"output of {command[0]}")
