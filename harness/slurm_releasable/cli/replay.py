"""`releasable replay`: play a trace on a real Slurm with a faster clock."""

import math
from pathlib import Path
from typing import Any

import click

from slurm_releasable.cli._output import FILE, Output, check_outputs, output_options
from slurm_releasable.cli._status import interrupt_on_termination
from slurm_releasable.cli._trace_options import trace_options
from slurm_releasable.errors import CheckFailedError, InputError
from slurm_releasable.replay import runner
from slurm_releasable.replay.assign import TOKEN_SHARE, URGENT_SHARE, Rules, resource_name
from slurm_releasable.replay.plan import Plan, make_plan
from slurm_releasable.replay.policy import POLICIES
from slurm_releasable.replay.site_files import site_from_scenario, site_from_slurm_conf
from slurm_releasable.replay.to_scenario import scenario_text
from slurm_releasable.replay.window import Window, choose
from slurm_releasable.report.export import write_text
from slurm_releasable.slurm.text import printable
from slurm_releasable.trace.model import Trace
from slurm_releasable.trace.reader import read_jobs


class _Number(click.FloatRange):
    """click's ranges let NaN through."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if math.isnan(number := super().convert(value, param, ctx)):
            self.fail("it is not a number", param, ctx)
        return number


def _policies(_ctx: click.Context, _param: click.Parameter, text: str) -> list[str]:
    names = list(dict.fromkeys(name.strip().lower() for name in text.split(",")))
    if not set(names) <= set(POLICIES):
        raise click.BadParameter(f"choose from {', '.join(POLICIES)}, separated by commas")
    return names


def _pools(_ctx: click.Context, _param: click.Parameter, texts: tuple[str, ...]) -> dict[str, int]:
    pools = {}
    for text in texts:
        name, _, count = text.rpartition("=" if "=" in text else ":")
        if not name or not count.isdecimal() or not 0 < int(count[:10]) < 10**9:
            raise click.BadParameter(f"{text!r} is not NAME=COUNT, such as abaqus=40")
        pools[resource_name(name)] = int(count)
    return pools


@click.command("replay")
@trace_options
@click.option(
    "--compare",
    metavar="POLICIES",
    default="releasable",
    callback=_policies,
    help="Any of stock,requeue,releasable. By default only the last.",
)
@click.option("--speed", type=_Number(0.1, 1000), default=50.0, show_default=True)
@click.option("--cluster", type=FILE, help="Play on the cluster of this scenario file.")
@click.option("--slurm-conf", type=FILE, help="Play on the cluster of this slurm.conf.")
@click.option("--fifo", is_flag=True, help="Schedule without backfill.")
@click.option("--start", help="The window's start: a date, or an offset such as 3d.")
@click.option("--length", help="The window's length, such as 6h or 1d.")
@click.option("--jobs", type=click.IntRange(1), help="At most this many jobs of the window.")
@click.option("--pool", multiple=True, callback=_pools, metavar="NAME=N", help="A pool's size.")
@click.option("--resource", multiple=True, metavar="NAME", help="Only this TRES is tokens.")
@click.option("--urgent", multiple=True, metavar="NAME", help="An urgent partition or QOS.")
@click.option("--token-share", type=_Number(0, 1), help=f"Assign tokens [{TOKEN_SHARE}].")
@click.option("--urgent-share", type=_Number(0, 1), help=f"Assign urgency [{URGENT_SHARE}].")
@click.option("--seed", default=1, show_default=True, help="For assigned tokens and urgency.")
@click.option(
    "--parallel/--serial",
    default=None,
    help="Run the policies side by side or in turn. By default the cluster's size decides.",
)
@click.option("--to-scenario", type=FILE, help="Write a scenario file instead of playing.")
@click.option(
    "--logs", type=click.Path(file_okay=False, path_type=Path), help="Save daemon logs here."
)
@output_options
def command(**options: Any) -> None:
    """Play a trace on a real Slurm with a faster clock, and compare preemption policies.

    FILE is any trace that `releasable trace` reads; without it, the bundled one is played.
    Without --cluster or --slurm-conf, the cluster is sized from the trace.
    """
    output = Output(*(options[name] for name in ("html", "csv", "jobs_csv", "as_json")))
    check_outputs(
        [output.html, output.csv, output.jobs_csv, options["to_scenario"]],
        [options["file"], options["cluster"], options["slurm_conf"]],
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
    if options["cluster"] and options["slurm_conf"]:
        raise click.UsageError("give --cluster or --slurm-conf, not both")
    site = None
    if options["cluster"]:
        site = site_from_scenario(options["cluster"])
    elif options["slurm_conf"]:
        site = site_from_slurm_conf(options["slurm_conf"])
    window = Window.parse(options["start"], options["length"], options["jobs"])
    jobs = choose(trace, read_jobs(trace, options["columns"], options["delimiter"]), window)
    rules = Rules(
        resources=tuple(map(resource_name, options["resource"])),
        pools=options["pool"],
        urgent=tuple(name for names in options["urgent"] for name in names.split(",")),
        token_share=options["token_share"],
        urgent_share=options["urgent_share"],
        seed=options["seed"],
    )
    plan = make_plan(trace, jobs, site, rules)
    if options["fifo"]:
        plan.site.settings["SchedulerType"] = "sched/builtin"
    return plan
