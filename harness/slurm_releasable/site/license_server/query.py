"""Ask a live server through its vendor's own utility."""

import os
import re
import shutil
import time
from pathlib import Path
from typing import NamedTuple

from slurm_releasable.errors import InputError, ReleasableError, SetupError
from slurm_releasable.site.license_server.formats import (
    FORMATS,
    MAX_STATUS_CHARACTERS,
    parse_status,
    recognize,
)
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
_VERBS = {"flexlm": "lmstat", "rlm": "rlmstat"}
_ADDRESS = re.compile(r"(?:(\d*)@)?(\w[\w.-]*)(?::(\d+))?")
_LIST_SEPARATOR = re.compile(r"[,;]|:(?=\d*@)")
_DSLS_ADMIN_PORT = "4084"


class _Attempt(NamedTuple):
    command: list[str]
    # For a program of unknown kind: the format that it must answer these arguments in.
    guess: str | None = None
    # Of a list, this one included. They share the time, so one that hangs hides no other.
    servers_left: int = 1


def query_server(
    server: str, program: str | None, format_name: str | None, timeout: float
) -> Report:
    """Tries each utility and each way to call it that could fit, all within the one timeout."""
    if not server or server.startswith("-"):
        raise InputError(f"{server!r} is not a server; write PORT@HOST")
    deadline = time.monotonic() + timeout
    failures: list[ReleasableError] = []
    attempts = _attempts(server, program, format_name)
    while attempts and (not failures or time.monotonic() < deadline):
        attempt = attempts.pop(0)
        try:
            return _ask(attempt, max(0.01, deadline - time.monotonic()) / attempt.servers_left)
        except ServerUnavailableError as error:
            failures.append(error)
            attempts = [other for other in attempts if other.guess == attempt.guess]
        except ReleasableError as error:
            failures.append(error)
    raise next((each for each in failures if isinstance(each, ServerUnavailableError)), failures[0])


def _attempts(server: str, program: str | None, format_name: str | None) -> list[_Attempt]:
    if not program:
        utilities = _on_path(format_name)
    elif kind := format_name or _UTILITIES.get(Path(program).name):
        utilities = {kind: program}
    else:
        return _guesses(program, server)
    attempts = [each for kind, path in utilities.items() for each in _of_kind(path, kind, server)]
    if not attempts:
        raise InputError(f"{server!r} is not a server; write PORT@HOST")
    return attempts


def _on_path(format_name: str | None) -> dict[str, str]:
    names = [name for name, kind in _UTILITIES.items() if format_name in (None, kind)]
    found: dict[str, str] = {}
    for name in names:
        if path := shutil.which(name):
            found.setdefault(_UTILITIES[name], path)
    if not found:
        raise SetupError(
            f"none of {', '.join(names)} is on PATH; name one with StatusProgram or --program"
        )
    return found


def _guesses(program: str, server: str) -> list[_Attempt]:
    """For a renamed utility or a site's wrapper. Each of these commands only asks for a status."""
    names = f"{Path(program).name} {Path(os.path.realpath(program)).name}".lower()
    likely = [kind for name, kind in _UTILITIES.items() if re.search(rf"\b{name.lower()}", names)]
    return [
        each._replace(guess=kind)
        for kind in dict.fromkeys([*likely, *FORMATS])
        for each in _of_kind(program, kind, server)
    ] + [_Attempt([program, "-a", "-c", server], kind) for kind in _VERBS]


def _of_kind(path: str, kind: str, server: str) -> list[_Attempt]:
    commands = _commands(path, kind, server)
    return [_Attempt(each, None, len(commands) - index) for index, each in enumerate(commands)]


def _commands(path: str, kind: str, server: str) -> list[list[str]]:
    """FlexNet and RLM take a list of servers. The others are asked one server after another."""
    servers = _LIST_SEPARATOR.split(server)
    if verb := _VERBS.get(kind):
        search_path = ":".join(servers) if kind == "rlm" else server
        return [[path, *([] if Path(path).name == verb else [verb]), "-a", "-c", search_path]]
    addresses = filter(None, map(_ADDRESS.fullmatch, servers))
    return [[path, *_arguments(kind, each[2], each[1] or each[3])] for each in addresses]


def _arguments(kind: str, host: str, port: str | None) -> list[str]:
    if kind == "dsls":
        script = f"connect {host} {port or _DSLS_ADMIN_PORT}; getLicenseUsage -csv"
        return ["-admin", "-run", script]
    if kind == "lmx":
        return ["-licstat", "-host", host, *(["-port", port] if port else [])]
    return ["-s", f"{port}@{host}" if port else host, "-R"]


def _ask(attempt: _Attempt, timeout: float) -> Report:
    environment, program = {**os.environ, "LC_ALL": "C"}, attempt.command[0]
    try:
        finished = run_program(attempt.command, timeout, environment, MAX_STATUS_CHARACTERS)
    except ProgramTimeoutError as error:
        raise ServerUnavailableError(NO_ANSWER, str(error)) from None
    if finished.status < 0:
        raise ServerUnavailableError(NO_ANSWER, f"{program} died of signal {-finished.status}")
    # The exit status says little: lmstat gives 0 for a dead server, and not 0 for one of several.
    text = f"{finished.output}\n{finished.errors}"
    # A utility that ignores another vendor's arguments may have asked its default server.
    if attempt.guess and (found := recognize(text)) not in (None, attempt.guess):
        raise InputError(f"a {found} utility, which gave no status", program)
    return parse_status(text, f"output of {program}")
