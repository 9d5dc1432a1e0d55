"""Show long work on standard error: live on a terminal, as occasional lines elsewhere."""

import signal
import threading
import time
from typing import Self

import click
from rich.console import Console
from rich.live import Live
from rich.text import Text

from slurm_releasable.slurm.text import printable

_SECONDS_BETWEEN_LINES = 15.0


def interrupt_on_termination() -> None:
    """Clean up after SIGTERM and a closed terminal as after Ctrl-C."""
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if number == signal.SIGINT or signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, signal.default_int_handler)


class Status:
    def __init__(self, verbose: bool = False) -> None:
        self._verbose = verbose
        self._lock = threading.RLock()
        self._lines: dict[str, str] = {}
        self._last_line = time.monotonic() - _SECONDS_BETWEEN_LINES
        console = Console(stderr=True)
        self._live = None
        if console.is_terminal and not verbose:
            self._live = Live(console=console, transient=True, redirect_stdout=False)

    def __enter__(self) -> Self:
        if self._live:
            self._live.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._live:
            self._live.stop()

    def show(self, text: str, task: str = "") -> None:
        with self._lock:
            self._lines.pop("", None)
            self._lines[task] = printable(f"{task}: {text}" if task else text)
            if self._live:
                self._redraw()
            elif self._verbose or time.monotonic() - self._last_line > _SECONDS_BETWEEN_LINES:
                self._last_line = time.monotonic()
                click.echo(f"... {self._lines[task][:200]}", err=True)

    def done(self, task: str, text: str, err: bool = False) -> None:
        """Print a result for good, in place of the task's line."""
        with self._lock:
            self._lines.pop(task, None)
            self._last_line = time.monotonic()
            if self._live:
                self._live.update("", refresh=True)
                self._live.stop()
            click.echo(text, err=err)
            if self._live:
                self._live.start()
                self._redraw()

    def _redraw(self) -> None:
        if self._live:
            lines = "\n".join(self._lines.values())
            self._live.update(Text(lines, style="dim", no_wrap=True, overflow="ellipsis"))
