"""The `releasable` command. Each subcommand is the `command` of one module in this package."""

import importlib
import pkgutil
import sys

import click

from slurm_releasable.errors import ReleasableError, SetupError

_INTERRUPTED = 130


class _LazyGroup(click.Group):
    """Imports a subcommand only when it is used, so site commands need no harness library."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        modules = (module.name for module in pkgutil.iter_modules(__path__))
        return sorted(name.replace("_", "-") for name in modules if not name.startswith("_"))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        try:
            module = importlib.import_module(f"{__name__}.{cmd_name.replace('-', '_')}")
        except ModuleNotFoundError as error:
            return _unavailable(cmd_name, error.name or "a library")
        command: click.Command = module.command
        return command


def _unavailable(name: str, library: str) -> click.Command:
    def refuse(**_arguments: object) -> None:
        raise SetupError(
            f"`releasable {name}` needs the Python module {library}; "
            "install the whole harness with pip"
        )

    return click.Command(
        name,
        callback=refuse,
        params=[click.Argument(["arguments"], nargs=-1)],
        context_settings={"ignore_unknown_options": True},
        help=f"Not available: needs the Python module {library}.",
    )


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="slurm-releasable")
def releasable() -> None:
    """License preemption for Slurm: run scenarios, replay traces, watch a live cluster."""


def main() -> None:
    """Exit 0 when all is fine, 1 when a check failed, 2 on bad input or set-up."""
    try:
        status = releasable.main(prog_name="releasable", standalone_mode=False)
    except ReleasableError as error:
        click.echo(f"releasable: {error}", err=True)
        sys.exit(error.exit_status)
    except click.ClickException as error:
        error.show()
        sys.exit(error.exit_code)
    except click.Abort:
        click.echo("releasable: interrupted", err=True)
        sys.exit(_INTERRUPTED)
    sys.exit(status if isinstance(status, int) else 0)
