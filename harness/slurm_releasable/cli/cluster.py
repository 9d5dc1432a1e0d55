"""`releasable cluster`: start a cluster, work in it and remove it."""

import contextlib
import dataclasses
import json
import os
import time
from collections.abc import Iterator
from pathlib import Path

import click

from slurm_releasable import bundled
from slurm_releasable.cli._attach import run_attached
from slurm_releasable.cluster import running
from slurm_releasable.cluster.backend import NAMES, choose_backend
from slurm_releasable.cluster.base import NEED_A_MACHINE, Cluster
from slurm_releasable.cluster.docker import inventory
from slurm_releasable.cluster.spec import ClusterSpec, File
from slurm_releasable.errors import InputError

_name = click.option("--name", default="default", show_default=True, help="The cluster's name.")
_node = click.option("--node", help="A node or a backup controller; default: the controller.")
_user = click.option("--user", help="alice, bob or slurm; default: root.")
_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
_FILE = click.Path(dir_okay=False, path_type=Path)


@click.group()
def command() -> None:
    """Start a real Slurm cluster in containers or a virtual machine, work in it and remove it."""


@contextlib.contextmanager
def _attached(name: str, node: str | None) -> Iterator[Cluster]:
    cluster = running.attach(name, node)
    try:
        yield cluster
    finally:
        cluster.disconnect()


def _site_copy(path: Path) -> tuple[ClusterSpec, list[str]]:
    from slurm_releasable.slurm.shrink import shrink_conf

    small = shrink_conf(path)
    files = {name: File(text) for name, text in small.files.items()}
    return ClusterSpec(files.pop("slurm.conf").text, files), list(small.changes)


@command.command()
@click.argument("file", required=False, type=_FILE)
@_name
@click.option("--slurm-conf", type=_FILE, help="Start a small copy of a site's configuration.")
@click.option("--select", type=click.Choice(["releasable", "stock"]), help="Force this plugin.")
@click.option("--sanitizer", type=click.Choice(["asan", "valgrind"]), help="Run slurmctld in it.")
@click.option("--backend", "kind", type=click.Choice(NAMES), help="Containers, or with cgroup v2.")
@click.option("-k", "only", default="", metavar="TEXT", help="The variant whose label holds it.")
@_json
def up(
    file: Path | None,
    name: str,
    slurm_conf: Path | None,
    kind: str | None,
    only: str,
    as_json: bool,
    **forced: str,
) -> None:
    """Start the `cluster:` of a scenario file, by default the demo's, and leave it running."""
    # Imported here, so that `exec` starts quickly.
    from slurm_releasable.cli._status import Status, interrupt_on_termination
    from slurm_releasable.scenario.load import load_file
    from slurm_releasable.scenario.runner import needs

    changes: list[str] = []
    chosen = []
    if file and slurm_conf:
        raise InputError("give a scenario file or --slurm-conf, not both")
    if slurm_conf:
        spec, changes = _site_copy(slurm_conf)
    else:
        chosen = [each for each in load_file(file or bundled.demo_scenario()) if only in each.label]
        if not chosen:
            raise InputError(f"no variant's label holds {only}", file)

    interrupt_on_termination()
    with Status() as status:
        backend = choose_backend(None, None, status.show, kind)
        if chosen:
            if missing := sorted(needs(chosen[0]) & NEED_A_MACHINE.keys() & backend.lacking.keys()):
                raise InputError(f"needs {missing[0]} ({backend.lacking[missing[0]].reason})", file)
            spec = chosen[0].timed_for(backend).spec
        spec = dataclasses.replace(spec, **{key: value for key, value in forced.items() if value})  # type: ignore[arg-type]
        running.check_is_free(name)
        cluster = backend.cluster(spec, name, keep=True)
        began = time.monotonic()
        with cluster:
            seconds = round(time.monotonic() - began, 2)
    if as_json:
        facts = {"name": name, "hosts": spec.hosts, "seconds": seconds, "changes": changes}
        click.echo(json.dumps(facts, indent=2))
        return
    for change in changes:
        click.echo(f"changed: {change}")
    click.echo(f"{name} takes jobs after {seconds:.1f} s, on {', '.join(spec.hosts)}")
    click.echo(f"enter it with: releasable cluster shell --name {name}")


@command.command("exec", context_settings={"allow_interspersed_args": False})
@_name
@_node
@_user
@click.option("-t", "--tty", is_flag=True, help="Run it on a terminal.")
@click.argument("argv", nargs=-1, required=True, metavar="-- COMMAND...")
def exec_(name: str, node: str | None, user: str | None, tty: bool, argv: tuple[str, ...]) -> int:
    """Run a command in /shared, passing its input, output and status through."""
    with _attached(name, node) as cluster:
        return run_attached(cluster, argv, node, user, tty and os.isatty(0))


@command.command()
@_name
@_node
@_user
def shell(name: str, node: str | None, user: str | None) -> int:
    """Open a shell."""
    with _attached(name, node) as cluster:
        return run_attached(cluster, ["bash"], node, user, os.isatty(0))


@command.command()
@_name
@_node
@click.option("--kill", is_flag=True, help="Stop it with SIGKILL.")
def restart(name: str, node: str | None, kill: bool) -> None:
    """Restart slurmctld, or a node's slurmd."""
    with _attached(name, node) as cluster:
        daemon = cluster.daemon("slurmd" if node in cluster.spec.nodes else "slurmctld", node)
        cluster.restart_daemon(daemon, kill)
        cluster.wait_until_serving(daemon)
    click.echo(f"restarted {daemon.name}")


@command.command("list")
@_json
def list_(as_json: bool) -> None:
    """List the clusters."""
    running.remove_abandoned()
    for network in inventory.leftover_networks():
        click.echo(inventory.why_left(network), err=True)
    clusters = running.clusters()
    if as_json:
        click.echo(json.dumps({"clusters": list(map(dataclasses.asdict, clusters))}, indent=2))
        return
    for each in clusters:
        state = ("up" if each.kept else "in use by a run") if each.running else "not running"
        click.echo(f"{each.name}\t{state}\t{','.join(each.hosts)}")
    if not clusters:
        click.echo("no clusters", err=True)


@command.command()
@_name
@click.option("--all", "every", is_flag=True, help="Every cluster that `up` or --keep left.")
def down(name: str, every: bool) -> None:
    """Remove a cluster with all its files."""
    clusters = running.clusters()
    names = [each.name for each in clusters if (each.kept if every else each.name == name)]
    if not names and not every:
        raise inventory.no_such_cluster(name, clusters)
    for each in names:
        running.remove(each)
        click.echo(f"removed {each}")
