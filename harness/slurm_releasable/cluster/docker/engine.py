"""Reach the Docker daemon, and the agent in a container."""

import contextlib
import functools
import socket
import struct
import threading
from collections.abc import Iterator
from typing import Any

import docker
import docker.errors
import requests

from slurm_releasable.cluster.connection import AGENT_ARGUMENTS, Connection
from slurm_releasable.errors import MissingToolError, SetupError

_FRAME_HEADER = struct.Struct(">BxxxL")
_AGENT = ["python3", *AGENT_ARGUMENTS]


@contextlib.contextmanager
def doing(action: str) -> Iterator[None]:
    """Turn Docker's exceptions into a message."""
    try:
        yield
    except docker.errors.APIError as error:
        raise SetupError(f"Docker could not {action}: {error.explanation or error}") from None
    except (docker.errors.DockerException, requests.RequestException) as error:
        raise SetupError(f"Docker could not {action}: {error}") from None


def _root_cause(error: BaseException) -> BaseException:
    while cause := error.__cause__ or error.__context__:
        error = cause
    return error


@functools.cache
def api() -> Any:
    """The SDK's low-level client, for the daemon that DOCKER_HOST names."""
    try:
        return docker.from_env(timeout=600, max_pool_size=64).api
    except docker.errors.DockerException as error:
        raise MissingToolError(
            f"cannot reach Docker: {_root_cause(error)}. Install and start it, check that this "
            "user may use it (`docker info`), or set DOCKER_HOST"
        ) from None


def agent_command(keep: bool) -> list[str]:
    """A container ends with its agent, so even a killed harness leaves nothing running."""
    if keep:
        return ["tini", "--", "sh", "-c", '"$@"; exec sleep infinity', "sh", *_AGENT]
    return ["tini", "--", *_AGENT]


def start_with_agent(container: str, host: str) -> Connection:
    """Start a container that was made with `agent_command` and an open input."""
    stream = api().attach_socket(container, {"stdin": 1, "stdout": 1, "stderr": 1, "stream": 1})
    try:
        api().start(container)
    except BaseException:
        stream.close()
        raise
    return _connection(host, stream)


def another_agent(container: str, host: str) -> Connection:
    """Join a container that is running."""
    session = api().exec_create(container, _AGENT, stdin=True)
    return _connection(host, api().exec_start(session, socket=True))


def _connection(host: str, stream: Any) -> Connection:
    # The SDK gives a file around the socket for unix:// and tcp://, else the socket itself.
    channel = getattr(stream, "_sock", stream)
    channel.settimeout(None)
    ended = threading.Event()

    def frames() -> Iterator[bytes]:
        pending = bytearray()
        try:
            while data := channel.recv(1 << 18):
                pending += data
                while len(pending) >= _FRAME_HEADER.size:
                    end = _FRAME_HEADER.size + _FRAME_HEADER.unpack_from(pending)[1]
                    if len(pending) < end:
                        break
                    yield bytes(pending[_FRAME_HEADER.size : end])
                    del pending[:end]
        finally:
            ended.set()
            if response := getattr(stream, "_response", None):
                response.close()
            stream.close()

    def close() -> None:
        if not ended.is_set():
            channel.shutdown(socket.SHUT_RDWR)

    return Connection(host, channel.sendall, frames(), close)
