"""The arguments that `trace` and `replay` share."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import click

from slurm_releasable.trace.reader import DEFAULT_TRACE

_Command = TypeVar("_Command", bound=Callable[..., object])


def trace_options(command: _Command) -> _Command:
    for option in (
        click.option("--delimiter", help="What separates sacct's columns, if it is not found."),
        click.option("--columns", help="sacct's --format list, for a file with no header."),
        click.argument(
            "file",
            type=click.Path(dir_okay=False, path_type=Path),
            default=DEFAULT_TRACE,
            required=False,
            callback=lambda _ctx, _param, path: Path("/dev/stdin") if str(path) == "-" else path,
        ),
    ):
        command = option(command)
    return command
