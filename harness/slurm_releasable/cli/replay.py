"""`releasable replay`: play a trace on a real Slurm with a faster clock."""

from pathlib import Path
from typing import Any

import click

from slurm_releasable.cli._output import (
    FILE,
    Output,
    accounts_csv_option,
    check_outputs,
    output_options,
)
from slurm_releasable.cli._status import interrupt_on_termination
from slurm_releasable.cli._workload_options import (
    Number,
    compare_option,
    input_files,
    pool_sizes,
    read_rules,
    read_site,
    read_window,
    workload_options,
)
from slurm_releasable.errors import CheckFailedError, InputError
from slurm_releasable.replay import runner
from slurm_releasable.replay.plan import Plan, make_plan
from slurm_releasable.replay.site import MAX_NODES
from slurm_releasable.replay.to_scenario import scenario_text
from slurm_releasable.replay.window import choose
from slurm_releasable.report.export import write_text
from slurm_releasable.slurm.text import printable
from slurm_releasable.trace.model import Trace
from slurm_releasable.trace.reader import read_jobs


def _pools(ctx: click.Context, param: click.Parameter, texts: tuple[str, ...]) -> dict[str, int]:
    pools = pool_sizes(ctx, param, texts)
    if any(len(sizes) > 1 for sizes in pools.values()):
        raise click.BadParameter("a replay takes one size of a pool; `releasable plan` takes many")
    return {name: sizes[0] for name, sizes in pools.items()}


@click.command("replay")
@workload_options
@compare_option("releasable")
@click.option("--speed", type=Number(0.1, 1000), default=50.0, show_default=True)
@click.option("--pool", multiple=True, callback=_pools, metavar="NAME=N", help="A pool's size.")
@click.option(
    "--parallel/--serial",
    default=None,
    help="Run the policies side by side or in turn. By default the cluster's size decides.",
)
@click.option("--to-scenario", type=FILE, help="Write a scenario file instead of playing.")
@click.option(
    "--logs", type=click.Path(file_okay=False, path_type=Path), help="Save daemon logs here."
)
@accounts_csv_option
@output_options
def command(**options: Any) -> None:
    """Play a trace on a real Slurm with a faster clock, and compare preemption policies.

    FILE is any trace that `releasable trace` reads; without it, the bundled one is played.
    Without --cluster or --slurm-conf, the cluster is sized from the trace.
    """
    names = ("html", "csv", "jobs_csv", "as_json", "accounts_csv")
    output = Output(*(options[name] for name in names))
    check_outputs(
        [output.html, output.csv, output.jobs_csv, output.accounts_csv, options["to_scenario"]],
        input_files(options),
    )
    trace = Trace(options["file"])
    plan = _plan(trace, options)
    if path := options["to_scenario"]:
        write_text(path, scenario_text(plan, options["speed"]))
        for note in plan.notes:
            click.echo(f"Note: {printable(note)}", err=True)
        click.echo(f"Wrote {path}, with {len(plan.jobs)} jobs", err=True)
        return
    policies, parallel, logs = options["compare"], options["parallel"], options["logs"]
    if logs:
        _make_folder(logs)
    if parallel is None:
        parallel = runner.fits_side_by_side(plan, policies)
    interrupt_on_termination()
    runs = runner.replay(plan, policies, options["speed"], parallel, logs)
    for run in runs:
        run.origin, run.zone = trace.date_of(plan.first_submit), trace.zone
    credit = [f"trace: {trace.credit}"] if trace.credit else []
    output.write(runs, f"Replay of {trace.path.name}", credit + plan.notes)
    if broken := [run.label for run in runs if run.violations]:
        raise CheckFailedError(f"a promise was broken under {', '.join(broken)}")
    if any(run.interrupted for run in runs):
        raise click.Abort


def _make_folder(path: Path) -> None:
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot be made: {error.strerror}", path) from None


def _plan(trace: Trace, options: dict[str, Any]) -> Plan:
    site, window = read_site(options, MAX_NODES), read_window(options)
    jobs = choose(trace, read_jobs(trace, options["columns"], options["delimiter"]), window)
    plan = make_plan(trace, jobs, site, read_rules(options, options["pool"]))
    if options["fifo"]:
        plan.site.settings["SchedulerType"] = "sched/builtin"
    return plan
