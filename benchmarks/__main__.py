"""The command line of scripts/benchmark."""

import dataclasses
import json
import os
import sys
import time
from collections.abc import Callable, Iterator
from typing import Any

import click

from benchmarks import (
    core_pass,
    cycles,
    growth,
    handover,
    harness,
    hooks,
    license_server,
    memory,
    owners,
    tokens,
    victims,
    vm_start,
    wrapper,
)
from benchmarks.bench import QUICK, Bench, Sizes
from benchmarks.figures import Figure, describe
from slurm_releasable.cli._status import interrupt_on_termination
from slurm_releasable.cluster.docker.cluster import DockerBackend
from slurm_releasable.errors import ReleasableError

PARTS: dict[str, Callable[[Bench], Iterator[Figure]]] = {
    "cycles": cycles.cycles,
    "growth": growth.growth,
    "pass": core_pass.core_pass,
    "matching": core_pass.matching,
    "handover": handover.handover,
    "victims": victims.victims,
    "hooks": hooks.hooks,
    "wrapper": wrapper.wrapper,
    "memory": memory.memory,
    "tokens": tokens.tokens,
    "server": license_server.license_server,
    "owners": owners.owners,
    "harness": harness.harness,
    "vm": vm_start.vm_start,
}
_SIZES = [field.name for field in dataclasses.fields(Sizes)]


def _parse_sizes(_context: object, _option: object, texts: tuple[str, ...]) -> dict[str, int]:
    sizes = {}
    for text in texts:
        name, _, value = text.partition("=")
        least = 10 if name in ("nodes", "pending") else 1
        if name not in _SIZES:
            raise click.BadParameter(f"{name!r} is not one of {', '.join(_SIZES)}")
        if not value.isdecimal() or len(value) > 6 or int(value) < least:
            raise click.BadParameter(f"{name} takes a whole number from {least} to 999999")
        sizes[name] = int(value)
    return sizes


def _run(bench: Bench, parts: tuple[str, ...], echo: bool) -> Iterator[dict[str, Any]]:
    for part in parts:
        bench.progress(f"{part}: starting")
        load = os.getloadavg()[0]
        for figure in PARTS[part](bench):
            click.echo(describe(figure), err=not echo)
            yield {"part": part, "load_before": round(load, 2), **figure.as_json()}


@click.command(context_settings={"help_option_names": ["-h", "--help"]})
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
@click.option("-k", "keyword", default="", help="Only the workloads whose name has this text.")
@click.option("--quick", is_flag=True, help="Tiny sizes, to see that it works.")
@click.option(
    "--size",
    "sizes",
    multiple=True,
    metavar="NAME=N",
    callback=_parse_sizes,
    help=f"Change one of: {', '.join(_SIZES)}.",
)
@click.option("--json", "as_json", is_flag=True, help="Print JSON, with every sample.")
@click.option("--check", is_flag=True, help="Exit with 1 if a target is missed.")
def main(
    parts: tuple[str, ...],
    keyword: str,
    quick: bool,
    sizes: dict[str, int],
    as_json: bool,
    check: bool,
) -> None:
    """Measure the plugin beside stock Slurm. With no part named, run all.

    A figure is a median, with its quartiles in parentheses.
    """
    began = time.monotonic()

    def progress(text: str) -> None:
        click.echo(f"[{time.monotonic() - began:4.0f} s] {text}", err=True)

    chosen = dataclasses.replace(QUICK if quick else Sizes(), **sizes)
    bench = Bench(DockerBackend(progress), chosen, progress, keyword)
    figures: list[dict[str, Any]] = []
    status = 0
    try:
        figures.extend(_run(bench, parts or tuple(PARTS), echo=not as_json))
    except ReleasableError as error:
        click.echo(f"error: {error}", err=True)
        status = error.exit_status
    if as_json:
        report = {"version": 1, "sizes": dataclasses.asdict(chosen), "figures": figures}
        click.echo(json.dumps(report, indent=1))
    sys.exit(status or int(check and any(each["holds"] is False for each in figures)))


if __name__ == "__main__":
    interrupt_on_termination()
    main(prog_name="scripts/benchmark")
