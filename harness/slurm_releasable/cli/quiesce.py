"""`releasable quiesce`: make it safe to switch back or upgrade."""

import json
import time
from dataclasses import asdict

import click

from slurm_releasable.site.quiesce import Remaining, switch_mode, wait_until_safe
from slurm_releasable.site.status_output import jobs_table
from slurm_releasable.slurm.hostlist import fold_hosts


@click.command("quiesce")
@click.option("--undo", is_flag=True, help="Put the earlier Mode back.")
@click.option(
    "--timeout",
    type=click.FloatRange(0),
    metavar="SECONDS",
    help="Stop waiting after this long, and exit 1. Default: wait as long as it takes.",
)
@click.option("--shared-conf", is_flag=True, help="This host shares the controllers' files.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def command(undo: bool, timeout: float | None, shared_conf: bool, as_json: bool) -> int:
    """Stop new handovers, and wait until every suspended job has its tokens back.

    It also waits for the silent nodes that withhold tokens, which stock Slurm would free.

    Sets Mode=Quiesce in releasable.conf and runs `scontrol reconfigure`. Run it as root on the
    controller. The mode stays, even after a time-out or Ctrl-C, until --undo.
    """

    def say(text: str) -> None:
        click.echo(text, err=as_json)

    def show(remaining: Remaining) -> None:
        if jobs := remaining.jobs:
            say(f"Waiting for {len(jobs)} job(s):\n{jobs_table(jobs, time.time())}")
        if remaining.silent_nodes:
            nodes = fold_hosts(remaining.silent_nodes)
            say(
                f"Waiting for {nodes}, where jobs may still use tokens. Bring it back, or make "
                f"sure that it is dead and run `releasable forget {nodes}`."
            )

    mode, notes = switch_mode(undo, shared_conf)
    say(f"Mode={mode}." if undo else "Mode=Quiesce: no new handover starts.")
    for note in notes:
        say(f"Note: {note}.")
    result: dict[str, object] = {"version": 1, "mode": mode, "notes": notes}
    remaining = Remaining([], []) if undo else wait_until_safe(timeout, show)
    if not undo:
        result |= {"safe": not remaining, **asdict(remaining)}
        if remaining.jobs:
            say(f"Not safe yet: {len(remaining.jobs)} job(s) are still in a handover.")
        elif remaining.silent_nodes:
            say(f"Not safe yet: tokens are withheld on {fold_hosts(remaining.silent_nodes)}.")
        else:
            say("No job is in a handover. It is safe to switch back or upgrade.")
    if as_json:
        click.echo(json.dumps(result))
    return 1 if remaining else 0
