"""The options that `replay` and `plan` share: the trace, its window, the cluster, the policies."""

import math
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import click

from slurm_releasable.cli._output import FILE
from slurm_releasable.cli._trace_options import trace_options
from slurm_releasable.errors import SetupError
from slurm_releasable.replay.assign import TOKEN_SHARE, URGENT_SHARE, Rules, resource_name
from slurm_releasable.replay.policy import POLICIES
from slurm_releasable.replay.site import Site
from slurm_releasable.replay.site_files import read_parents, site_from_slurm_conf
from slurm_releasable.replay.window import Window

_Command = TypeVar("_Command", bound=Callable[..., object])


class Number(click.FloatRange):
    """click's ranges let NaN through."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if math.isnan(number := super().convert(value, param, ctx)):
            self.fail("it is not a number", param, ctx)
        return number


_OPTIONS = (
    click.option("--cluster", type=FILE, help="Use the cluster of this scenario file."),
    click.option("--slurm-conf", type=FILE, help="Use the cluster of this slurm.conf."),
    click.option("--accounts", type=FILE, help="Each account's parent, for Owners."),
    click.option("--fifo", is_flag=True, help="Schedule without backfill."),
    click.option("--start", help="The window's start: a date, or an offset such as 3d."),
    click.option("--length", help="The window's length, such as 6h or 1d."),
    click.option("--jobs", type=click.IntRange(1), help="At most this many jobs of the window."),
    click.option("--resource", multiple=True, metavar="NAME", help="Only this TRES is tokens."),
    click.option("--urgent", multiple=True, metavar="NAME", help="An urgent partition or QOS."),
    click.option("--token-share", type=Number(0, 1), help=f"Assign tokens [{TOKEN_SHARE}]."),
    click.option("--urgent-share", type=Number(0, 1), help=f"Assign urgency [{URGENT_SHARE}]."),
    click.option("--seed", default=1, show_default=True, help="For assigned tokens and urgency."),
)


def workload_options(command: _Command) -> _Command:
    for option in reversed(_OPTIONS):
        command = option(command)
    return trace_options(command)


def _policies(_ctx: click.Context, _param: click.Parameter, text: str) -> list[str]:
    names = list(dict.fromkeys(name.strip().lower() for name in text.split(",")))
    if not set(names) <= set(POLICIES):
        raise click.BadParameter(f"choose from {', '.join(POLICIES)}, separated by commas")
    return names


def compare_option(default: str) -> Callable[[_Command], _Command]:
    return click.option(
        "--compare",
        metavar="POLICIES",
        default=default,
        show_default=True,
        callback=_policies,
        help=f"Any of {','.join(POLICIES)}.",
    )


def pool_sizes(
    _ctx: click.Context, _param: click.Parameter, texts: tuple[str, ...]
) -> dict[str, list[int]]:
    pools: dict[str, list[int]] = {}
    for text in texts:
        name, _, listed = text.rpartition("=" if "=" in text else ":")
        sizes = [size.strip() for size in listed.split(",")]
        if not name or not all(size.isdecimal() and len(size) < 10 and int(size) for size in sizes):
            raise click.BadParameter(f"{text!r} is not NAME=COUNT, such as abaqus=40")
        name = resource_name(name.strip())
        pools[name] = sorted({*pools.get(name, ()), *map(int, sizes)})
    return pools


def input_files(options: Mapping[str, Any]) -> list[Path | None]:
    return [options[name] for name in ("file", "cluster", "slurm_conf", "accounts")]


def read_window(options: Mapping[str, Any]) -> Window:
    return Window.parse(options["start"], options["length"], options["jobs"])


def read_site(options: Mapping[str, Any], most_nodes: int) -> Site | None:
    if options["cluster"] and options["slurm_conf"]:
        raise click.UsageError("give --cluster or --slurm-conf, not both")
    if options["cluster"]:
        site = _scenario_site(options["cluster"], most_nodes)
    elif options["slurm_conf"]:
        site = site_from_slurm_conf(options["slurm_conf"], most_nodes)
    elif options["accounts"]:
        raise click.UsageError("--accounts is for Owners, so it needs --slurm-conf or --cluster")
    else:
        return None
    if options["accounts"]:
        site.parents = read_parents(options["accounts"])
    elif site.owners and not site.parents:
        site.notes.append("no account is taken to be under another; --accounts says which are")
    return site


def _scenario_site(path: Path, most_nodes: int) -> Site:
    try:  # the deb and the RPM have no scenarios
        from slurm_releasable.replay.scenario_site import site_from_scenario
    except ModuleNotFoundError:
        raise SetupError("--cluster needs the whole harness; install it with pip") from None
    return site_from_scenario(path, most_nodes)


def read_rules(options: Mapping[str, Any], pools: Mapping[str, int]) -> Rules:
    return Rules(
        resources=tuple(map(resource_name, options["resource"])),
        pools=pools,
        urgent=tuple(name for names in options["urgent"] for name in names.split(",")),
        token_share=options["token_share"],
        urgent_share=options["urgent_share"],
        seed=options["seed"],
    )
