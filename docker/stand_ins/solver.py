"""A solver that checks tokens out, makes progress only while it has them, and lets go of them."""

import argparse
import contextlib
import ctypes
import os
import pwd
import select
import signal
import socket
import sys
import time

from stand_ins.common import FOLDER, RESTARTS, Client, record
from stand_ins.matrix import Matrix
from stand_ins.solver_options import granted_tokens, parse_options, parse_tokens

_TICK_SECONDS = 0.2
_SERVER_SECONDS = 5.0


def _read(path: str) -> str | None:
    try:
        with open(path) as stream:
            return stream.read()
    except FileNotFoundError:
        return None


def _catch(number: int) -> None:
    """With the others blocked meanwhile, or a SIGCONT could overtake a handler that is stopped."""
    signal.signal(number, lambda *_: None)
    libc, action = ctypes.CDLL(None), ctypes.create_string_buffer(256)
    libc.sigaction(number, None, action)
    libc.sigfillset(ctypes.byref(action, ctypes.sizeof(ctypes.c_void_p)))  # sa_mask
    libc.sigaction(number, action, None)


class Solver:
    def __init__(self, options: argparse.Namespace) -> None:
        self._options = options
        self._job = int(os.environ.get("SLURM_JOB_ID", 0))
        self._run = os.urandom(4).hex()
        self._tokens: dict[str, int] = {}
        self._server: Client | None = None
        self._holding = False
        self._paused = False
        self._work = 0.0
        self._last_awake = time.monotonic()
        self._listener: socket.socket | None = None
        self._let_go_at_work: float | None = None
        self._restarts = _read(RESTARTS)
        self._reconnect_at: float | None = None
        self._matrix = Matrix(options.memory, options.pin) if options.memory else None

        # The pipe gives signals in their order of arrival; Python's handlers do not.
        self._signals, writer = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
        signal.set_wakeup_fd(writer)
        self._release_on, self._acquire_on = {
            "tstp": (signal.SIGTSTP, signal.SIGCONT),
            "signal": (options.release_signal, options.acquire_signal),
        }.get(options.lets_go, (None, None))
        for number in {signal.SIGTSTP, signal.SIGCONT, self._release_on, self._acquire_on}:
            if number:
                _catch(number)

    def solve(self) -> None:
        options = self._options
        self._tokens = granted_tokens() if options.tokens is None else options.tokens
        if options.lets_go == "command":
            self._listen()
        restart = int(os.environ.get("SLURM_RESTART_COUNT", 0))
        self._record("start", tokens=self._tokens, restart=restart)
        self._last_awake = time.monotonic()
        self._wait(0)
        while not self._is_done():
            if not self._paused and (self._needs_other_checkouts() or not self._holding):
                self._check_out()
            began = time.monotonic()
            self._wait(0 if self._checks_memory() else _TICK_SECONDS)
            if self._holding and not self._paused:
                # Time spent stopped is no work.
                self._work += min(time.monotonic() - began, _TICK_SECONDS)
                self._record("progress")
            if self._let_go_at_work is not None and self._work >= self._let_go_at_work:
                self._let_go_at_work = None
                self._let_go()
        self._exit(0, "finish")

    def _checks_memory(self) -> bool:
        """Takes one more part of it, if any is in doubt."""
        if not self._matrix or self._matrix.is_checked or self._paused:
            return False
        if not self._matrix.check_some():
            self._exit(1, "death", "found its memory changed")
        if self._matrix.is_checked:
            print(f"solver: {self._matrix.megabytes} MB are intact", flush=True)
        return True

    def _needs_other_checkouts(self) -> bool:
        """A scenario has changed its tokens, or it notices, late, that the server has lost them."""
        if (restarts := _read(RESTARTS)) != self._restarts:
            self._restarts = restarts
            self._reconnect_at = time.monotonic() + self._options.reconnect
        if self._reconnect_at and time.monotonic() >= self._reconnect_at:
            self._reconnect_at = None
            return True
        order = _read(f"{FOLDER}/tokens-{self._job}")
        if not order or (tokens := parse_tokens(order.strip())) == self._tokens:
            return False
        self._tokens = tokens
        return True

    def _is_done(self) -> bool:
        if self._paused or not self._holding or (self._matrix and not self._matrix.is_checked):
            return False
        if self._options.work is not None and self._work >= self._options.work:
            return True
        return os.access(f"{FOLDER}/finish-{self._job}", os.F_OK)

    def _record(self, event: str, **fields: object) -> None:
        record(event, job=self._job, run=self._run, work=round(self._work, 3), **fields)

    def _exit(self, status: int, event: str, why: str = "") -> None:
        self._check_in()
        self._record(event, why=why)
        print(f"solver: {why or 'finished'} after {self._work:.1f} s of work")
        sys.exit(status)

    def _listen(self) -> None:
        name = self._options.job or os.environ.get("SLURM_JOB_NAME", "solver")
        local = os.environ["STAND_IN_SERVER"].endswith(("@localhost", "@127.0.0.1"))
        host = "127.0.0.1" if local else socket.gethostname()
        self._listener = socket.create_server((host, 0))
        with open(f"{name}.cid", "w") as contact:
            contact.write(f"{host}\n{self._listener.getsockname()[1]}\n")

    def _wait(self, seconds: float) -> None:
        sources = [self._signals, *([self._listener.fileno()] if self._listener else [])]
        ready = select.select(sources, [], [], seconds)[0]
        silence, self._last_awake = time.monotonic() - self._last_awake, time.monotonic()
        if self._options.heartbeat and silence > self._options.heartbeat:
            self._exit(1, "death", f"missed its heartbeats for {silence:.0f} s")
        with contextlib.suppress(BlockingIOError):
            for number in os.read(self._signals, 64):
                self._on_signal(number)
        if self._listener and self._listener.fileno() in ready:
            with contextlib.suppress(OSError), self._listener.accept()[0] as caller:
                caller.sendall(self._on_order(caller.recv(64).decode()).encode())

    def _on_signal(self, number: int) -> None:
        self._record("signal", name=signal.Signals(number).name)
        if number == signal.SIGTSTP and self._options.exit_on_suspend:
            self._exit(0, "finish", "exited on the suspend signal")
        if number == signal.SIGCONT and self._matrix:
            self._matrix.doubt()
        if number == self._release_on:
            self._let_go()
        elif number == self._acquire_on:
            self._paused = False
        elif number == signal.SIGCONT and self._options.lets_go == "never":
            self._check_out()  # lmremove may have taken its checkout meanwhile

    def _on_order(self, order: str) -> str:
        self._record("order", name=order)
        if order == "terminate":
            self._exit(1, "death", "was terminated")
        self._let_go_at_work = None
        if order == "suspend" and self._options.wind_down and self._holding:
            self._let_go_at_work = self._work + self._options.wind_down
        elif order == "suspend":
            self._let_go()
        else:
            self._paused = False
            self._check_out()
        return "done"

    def _let_go(self) -> None:
        self._paused = True
        if self._options.delay and self._server and self._holding:
            # The server notices late. It keeps the time, since this process will be stopped.
            with contextlib.suppress(OSError):
                self._server.ask("checkin", after=self._options.delay)
            self._holding = False
        else:
            self._check_in()

    def _check_in(self) -> None:
        self._holding = False
        if self._server:
            try:
                self._server.ask("checkin")
            except OSError:
                self._hang_up()

    def _hang_up(self) -> None:
        if self._server:
            self._server.close()
        self._server = None

    def _check_out(self) -> None:
        answer = {}
        if self._tokens or self._server:
            try:
                self._server = self._server or Client(timeout=_SERVER_SECONDS)
                answer = self._server.ask(
                    "checkout",
                    tokens=self._tokens,
                    job=self._job,
                    user=pwd.getpwuid(os.getuid()).pw_name,
                    host=os.environ.get("SLURMD_NODENAME") or socket.gethostname(),
                    pid=os.getpid(),
                    queue=self._options.when_refused == "queue",
                )
            except OSError:
                self._hang_up()
                answer = {"down": True}
        self._holding = not answer
        if self._holding:
            self._record("progress")
        elif self._options.when_refused == "die":
            self._exit(1, "death", f"got no license: {answer.get('error', 'the server is down')}")


def main() -> None:
    Solver(parse_options()).solve()
