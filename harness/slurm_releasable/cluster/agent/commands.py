"""Run one command as a user, on pipes or on a terminal, and stream what it prints."""

import contextlib
import os
import pwd
import queue
import select
import signal
import subprocess
import termios
import threading
import time
from collections.abc import Callable
from typing import Any

_NOT_RUN = 127
_CHUNK = 256 * 1024


def as_user(user: str | None, environment: dict[str, str]) -> dict[str, Any]:
    """Popen's arguments for that user. Without root, everything runs as the agent's own user."""
    switch = user is not None and os.getuid() == 0
    try:
        account = pwd.getpwnam(user) if user and switch else pwd.getpwuid(os.getuid())
    except KeyError:
        raise ValueError(f"there is no user {user}") from None
    identity = {"HOME": account.pw_dir, "USER": account.pw_name, "LOGNAME": account.pw_name}
    arguments: dict[str, Any] = {"env": identity | environment, "start_new_session": True}
    if switch:
        arguments |= {"user": account.pw_uid, "group": account.pw_gid, "extra_groups": []}
    return arguments


class Command:
    def __init__(self, forward: Callable[[str, bytes], None]) -> None:
        self.ended = False
        self._forward = forward
        self._input: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._process: subprocess.Popen[bytes] | None = None
        self._killed = False

    def feed(self, data: bytes) -> None:
        """Empty data ends the input."""
        self._input.put(data)

    def kill(self) -> None:
        self._killed = True
        if self._process and not self.ended:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self._process.pid, signal.SIGKILL)

    def run(
        self,
        argv: list[str],
        user: str | None,
        environment: dict[str, str],
        folder: str,
        terminal: list[int] | None,
        timeout: float | None,
    ) -> int | None:
        """The exit status as a shell gives it, or None after the timeout."""
        try:
            options = as_user(user, environment) | {"cwd": folder}
            try:
                if terminal:
                    writer, readers = self._start_on_terminal(argv, options, terminal)
                else:
                    writer, readers = self._start_on_pipes(argv, options)
            except OSError as error:
                self._forward("stderr", f"{error.filename}: {error.strerror}\n".encode())
                return _NOT_RUN
            threading.Thread(target=self._write_input, args=(writer,), daemon=True).start()
            return self._pump(readers, timeout)
        finally:
            self.ended = True
            self.feed(b"")

    def _start_on_pipes(
        self, argv: list[str], options: dict[str, Any]
    ) -> tuple[int, dict[int, str]]:
        pipe = subprocess.PIPE
        self._process = subprocess.Popen(argv, stdin=pipe, stdout=pipe, stderr=pipe, **options)
        ends = []
        for stream in (self._process.stdin, self._process.stdout, self._process.stderr):
            assert stream
            with stream:
                ends.append(os.dup(stream.fileno()))
        return ends[0], {ends[1]: "stdout", ends[2]: "stderr"}

    def _start_on_terminal(
        self, argv: list[str], options: dict[str, Any], size: list[int]
    ) -> tuple[int, dict[int, str]]:
        master, side = os.openpty()
        termios.tcsetwinsize(side, (size[0], size[1]))
        # Ctrl-C reaches the command only if this is its controlling terminal.
        options |= {"start_new_session": False, "stdin": side, "stdout": side, "stderr": side}
        try:
            self._process = subprocess.Popen(["setsid", "--ctty", *argv], **options)
        finally:
            os.close(side)
        return os.dup(master), {master: "stdout"}

    def _write_input(self, descriptor: int) -> None:
        with contextlib.suppress(OSError), os.fdopen(descriptor, "wb") as stream:
            while data := self._input.get():
                stream.write(data)
                stream.flush()

    def _pump(self, readers: dict[int, str], timeout: float | None) -> int | None:
        assert self._process
        deadline = None if timeout is None else time.monotonic() + timeout
        timed_out = False
        while True:
            if deadline and time.monotonic() > deadline:
                timed_out = True
            if timed_out or self._killed:
                self.kill()
            if not readers:
                with contextlib.suppress(subprocess.TimeoutExpired):
                    self._process.wait(0.2)
            # A child left in the background may hold the pipes open for ever.
            exited = self._process.poll() is not None
            ready = select.select(list(readers), [], [], 0 if exited else 0.2)[0] if readers else []
            if exited and (timed_out or not ready):
                break
            for descriptor in ready:
                self._read(descriptor, readers)
        for descriptor in readers:
            os.close(descriptor)
        status = self._process.returncode
        return None if timed_out else status if status >= 0 else 128 - status

    def _read(self, descriptor: int, readers: dict[int, str]) -> None:
        try:
            data = os.read(descriptor, _CHUNK)
        except OSError:  # a terminal's way to say that it has ended
            data = b""
        if data:
            self._forward(readers[descriptor], data)
        else:
            os.close(descriptor)
            del readers[descriptor]
