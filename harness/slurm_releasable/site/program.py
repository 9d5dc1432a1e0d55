"""Run another program with a deadline and a limit on its output."""

import contextlib
import os
import pwd
import selectors
import signal
import subprocess
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from slurm_releasable.errors import SetupError
from slurm_releasable.slurm.text import decode, printable

MAX_OUTPUT_BYTES = 256 * 1024 * 1024


class ProgramTimeoutError(SetupError):
    """The program was still running at its deadline, and has been killed."""


@dataclass(frozen=True)
class Finished:
    status: int
    output: str
    errors: str

    @property
    def complaint(self) -> str:
        """The program's own last words."""
        lines = (self.errors.strip() or self.output.strip()).splitlines()[-3:]
        return printable("; ".join(line.strip() for line in lines)[:400] or f"exit {self.status}")


def run_program(
    arguments: Sequence[str],
    timeout: float,
    environment: Mapping[str, str] | None = None,
    limit: int = MAX_OUTPUT_BYTES,
    user: pwd.struct_passwd | None = None,
) -> Finished:
    """No shell is involved. On a time-out the program's children are killed with it.

    Only root may name a `user` to run it as.
    """
    try:
        process = subprocess.Popen(
            arguments,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=environment,
            start_new_session=True,
            cwd="/" if user else None,
            user=user.pw_uid if user else None,
            group=user.pw_gid if user else None,
            extra_groups=os.getgrouplist(user.pw_name, user.pw_gid) if user else None,
        )
    except OSError as error:
        raise SetupError(f"cannot run {arguments[0]}: {error.strerror}") from None
    deadline = time.monotonic() + timeout
    with process:
        try:
            output, errors = _collect(process, arguments[0], deadline, limit)
            status = process.wait(max(0.0, deadline - time.monotonic()))
        except BaseException as error:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
            if isinstance(error, subprocess.TimeoutExpired):
                message = f"{arguments[0]} gave no answer within {timeout:.3g} s"
                raise ProgramTimeoutError(message) from None
            raise
    return Finished(status, decode(output), decode(errors))


def _collect(
    process: "subprocess.Popen[bytes]", name: str, deadline: float, limit: int
) -> list[bytes]:
    buffers = [bytearray(), bytearray()]
    with selectors.DefaultSelector() as selector:
        for pipe, buffer in zip((process.stdout, process.stderr), buffers, strict=True):
            if pipe:
                selector.register(pipe, selectors.EVENT_READ, buffer)
        while selector.get_map():
            remaining = deadline - time.monotonic()
            if remaining <= 0:
                raise subprocess.TimeoutExpired(name, 0)
            for key, _ in selector.select(remaining):
                if chunk := os.read(key.fd, 65536):
                    key.data.extend(chunk)
                else:
                    selector.unregister(key.fileobj)
            if sum(map(len, buffers)) > limit:
                raise SetupError(f"{name} printed more than the limit of {limit:,} bytes")
    return [bytes(buffer) for buffer in buffers]
