"""`releasable license-server`: the license server's own count."""

import json
import os
import time
from collections.abc import Callable
from typing import Any

import click

from slurm_releasable.errors import InputError, ReleasableError, SetupError
from slurm_releasable.site.license_server.formats import (
    FORMATS,
    MAX_STATUS_CHARACTERS,
    parse_status,
)
from slurm_releasable.site.license_server.model import (
    UP,
    Feature,
    Report,
    ServerUnavailableError,
)
from slurm_releasable.site.license_server.plugin_answer import format_answer
from slurm_releasable.site.license_server.query import query_server
from slurm_releasable.site.license_server.sync import set_last_consumed, split_remote_license
from slurm_releasable.site.table import format_table
from slurm_releasable.slurm.text import read_text

_SECONDS = click.FloatRange(0, 86400, min_open=True)


@click.command("license-server")
@click.option("--feature", "name", metavar="NAME", help="The feature to count. Default: list all.")
@click.option("--server", metavar="PORT@HOST", help="Ask this server, through its own utility.")
@click.option("--from-file", metavar="FILE", help="Read a saved status; - is standard input.")
@click.option("--program", metavar="PATH", help="The vendor's utility. Default: one on PATH.")
@click.option("--format", "kind", type=click.Choice(list(FORMATS)), help="Default: recognized.")
@click.option("--timeout", type=_SECONDS, default=20, metavar="SECONDS", help="Default: 20.")
@click.option("--free", is_flag=True, help="Print only the free count, as a CountProgram must.")
@click.option("--sync", metavar="NAME@SERVER", help="Set this remote license's LastConsumed.")
@click.option("--every", type=_SECONDS, metavar="SECONDS", help="Repeat until interrupted.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@click.option("--for-plugin", is_flag=True, help="Answer the plugin's query, from its variables.")
def command(
    name: str | None,
    server: str | None,
    from_file: str | None,
    program: str | None,
    kind: str | None,
    timeout: float,
    free: bool,
    sync: str | None,
    every: float | None,
    as_json: bool,
    for_plugin: bool,
) -> None:
    """Count tokens at a FlexNet, RLM, DSLS, LM-X or LS-DYNA server.

    Exits 1 when the server is down or hangs, and 2 when its output is not understood. Neither
    prints a count.
    """
    if for_plugin:
        if any((name, server, from_file, program, free, sync, every, as_json)):
            raise click.UsageError("--for-plugin goes only with --format and --timeout")
        _answer_plugin(kind, timeout)
        return
    if (server is None) == (from_file is None):
        raise click.UsageError("give either --server or --from-file")
    if (free or sync) and not name:
        raise click.UsageError("--free and --sync need --feature")
    if free and as_json:
        raise click.UsageError("give either --free or --json")
    if sync:
        split_remote_license(sync)

    def read() -> Report:
        if from_file is None:
            return query_server(server or "", program, kind, timeout)
        path = "/dev/stdin" if from_file == "-" else from_file
        return parse_status(read_text(path, MAX_STATUS_CHARACTERS), path, kind)

    def report_once() -> None:
        try:
            report = read()
            feature = report.feature(name) if name else None
        except ServerUnavailableError as error:
            if as_json:
                click.echo(json.dumps({"version": 1, "status": error.status, "error": str(error)}))
            raise
        consumed = _sync(sync, feature) if sync and feature else None
        if free and feature:
            click.echo(feature.total_and_free()[1])
        elif as_json:
            click.echo(json.dumps(_as_json(report, feature, consumed)))
        elif consumed is not None:
            click.echo(f"{sync}: LastConsumed={consumed}")
        else:
            click.echo(_as_text(report, feature))

    if every:
        _repeat(report_once, every)
    else:
        report_once()


def _answer_plugin(kind: str | None, timeout: float) -> None:
    server, features = os.environ.get("RELEASABLE_SERVER"), os.environ.get("RELEASABLE_FEATURES")
    if not server or not features:
        raise InputError("--for-plugin needs RELEASABLE_SERVER and RELEASABLE_FEATURES")
    report = query_server(server, os.environ.get("RELEASABLE_STATUS_PROGRAM"), kind, timeout)
    click.echo(format_answer(report, features.split(), time.time()), nl=False)


def _sync(remote_license: str, feature: Feature) -> int:
    # Imported here, as this command's start counts in every handover.
    from slurm_releasable.site.license_server.kept_checkouts import note_kept_checkouts

    consumed = set_last_consumed(remote_license, feature)
    try:
        note_kept_checkouts(remote_license, feature.checkouts)
    except SetupError as error:
        # LastConsumed is set, which is all that a host without slurmctld can do.
        click.echo(f"releasable: cannot note suspended jobs' checkouts: {error}", err=True)
    return consumed


def _repeat(action: Callable[[], None], seconds: float) -> None:
    while True:
        try:
            action()
        except ReleasableError as error:
            click.echo(f"releasable: {error}", err=True)
        time.sleep(seconds)


def _as_json(report: Report, feature: Feature | None, consumed: int | None) -> dict[str, Any]:
    head = {"version": 1, "format": report.format, "status": UP}
    if feature is None:
        features = {name: each.as_json() for name, each in report.features().items()}
        return head | {"features": features, "without_count": report.without_count()}
    synced = {} if consumed is None else {"last_consumed": consumed}
    return head | {"feature": feature.name} | feature.as_json() | synced


def _row(feature: Feature) -> tuple[str | int | None, ...]:
    no_total = "token-based" if feature.token_based else "uncounted"
    total = no_total if feature.total is None else feature.total
    return feature.name, total, feature.in_use, feature.free, feature.reserved, feature.queued


def _as_text(report: Report, feature: Feature | None) -> str:
    rows = [_row(each) for each in ([feature] if feature else report.features().values())]
    text = format_table(("FEATURE", "TOTAL", "IN_USE", "FREE", "RESERVED", "QUEUED"), rows)
    if feature and feature.holders:
        holders = [(each.user, each.host, each.count, each.handle) for each in feature.holders]
        text += "\n\n" + format_table(("USER", "HOST", "TOKENS", "HANDLE"), holders)
    notes = {} if feature else report.without_count()
    if feature and feature.token_based:
        notes = {feature.name: "it is token-based, and takes the tokens of other features"}
    lines = [f"{name} has no count of its own: {why}" for name, why in notes.items()]
    return "\n\n".join([text, "\n".join(lines)]) if lines else text
