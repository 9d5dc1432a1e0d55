"""`releasable forget`: free the tokens that are withheld for jobs on a dead node."""

import json
from dataclasses import asdict

import click

from slurm_releasable.site.forget import Forgotten, forget
from slurm_releasable.site.silent_nodes import Holder
from slurm_releasable.site.status_output import tokens_text
from slurm_releasable.slurm.hostlist import expand_hosts, fold_hosts
from slurm_releasable.slurm.text import printable


@click.command("forget")
@click.argument("nodes", nargs=-1, required=True, metavar="NODE...")
@click.option(
    "--timeout",
    type=click.FloatRange(0, 86400),
    default=60,
    metavar="SECONDS",
    help="Stop waiting for the plugin after this long, and exit 1. Default: 60.",
)
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def command(nodes: tuple[str, ...], timeout: float, as_json: bool) -> int:
    """Declare silent nodes dead, and free the tokens withheld for their jobs.

    Make sure first that each node is really dead, for example by switching it off. If it is only
    cut off, its jobs run on, and their tokens are then granted twice.

    NODE is a name or a host list, such as n[2-5]. Only a Slurm administrator may do this. It sets
    the node's Reason, and sets a node that does not respond DOWN. Once it is repaired, the node
    needs `scontrol update NodeName=NODE State=RESUME`.
    """
    try:
        names = expand_hosts(",".join(nodes))
    except ValueError as error:
        raise click.BadParameter(str(error), param_hint="NODE") from None
    if not names:
        raise click.BadParameter("name at least one node", param_hint="NODE")
    result = forget(names, timeout)
    if as_json:
        click.echo(json.dumps({"version": 1, "ok": not result.remaining, **asdict(result)}))
    else:
        click.echo("\n".join(map(printable, _lines(result, timeout))))
    return 1 if result.remaining else 0


def _lines(result: Forgotten, timeout: float) -> list[str]:
    nodes = fold_hosts(result.nodes)
    lines = [f"Set {fold_hosts(result.set_down)} DOWN."] if result.set_down else []
    lines += [f"Freed {_tokens_of(each)} on {fold_hosts(each.nodes)}." for each in result.freed]
    lines += [
        f"Still withheld: {_tokens_of(each)}, for {fold_hosts(each.nodes)}."
        for each in result.still_withheld
    ]
    if result.remaining:
        late = fold_hosts(result.remaining)
        lines.append(f"The plugin still names {late} after {timeout:g} s; see slurmctld's log.")
    elif not result.freed and not result.still_withheld:
        sources = (
            "Neither a job record nor the state file" if result.has_state_file else "No record"
        )
        lines.append(f"{sources} showed tokens withheld on {nodes}.")
    return [*lines, f"After the repair, run: scontrol update NodeName={nodes} State=RESUME"]


def _tokens_of(holder: Holder) -> str:
    if holder.job is None:
        return "the tokens of unknown jobs"
    return f"{tokens_text(holder.tokens) or 'the tokens'} of job {holder.job}"
