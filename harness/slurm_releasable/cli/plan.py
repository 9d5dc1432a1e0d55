"""`releasable plan`: how many tokens are needed, with the plugin and without it."""

import gc
import re
from collections.abc import Callable
from typing import Any

import click

from slurm_releasable.cli._output import FILE, check_outputs
from slurm_releasable.cli._status import Status, interrupt_on_termination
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
from slurm_releasable.errors import InputError
from slurm_releasable.plan.program import ensure_program
from slurm_releasable.plan.setup import DEFAULT_SWAP_RATE
from slurm_releasable.plan.study import MAX_NODES, Question, Study
from slurm_releasable.plan.sweep import check_listed
from slurm_releasable.plan.targets import Targets
from slurm_releasable.plan.workload import slimmed
from slurm_releasable.replay.assign import resource_name
from slurm_releasable.replay.plan import outline_plan
from slurm_releasable.replay.policy import POLICIES
from slurm_releasable.replay.window import choose, read_length
from slurm_releasable.report.plan_output import write_plan
from slurm_releasable.trace.model import Trace
from slurm_releasable.trace.reader import read_jobs


def _length(_ctx: click.Context, _param: click.Parameter, text: str | None) -> float | None:
    try:
        seconds = None if text is None else read_length(text)
    except InputError as error:
        raise click.BadParameter(error.cause) from None
    return None if seconds == float("inf") else seconds


def _prices(
    _ctx: click.Context, _param: click.Parameter, texts: tuple[str, ...]
) -> dict[str, float]:
    prices = {}
    for text in texts:
        if not (match := re.fullmatch(r"(.+?) *= *(\d{1,12}(?:\.\d{1,4})?)", text.strip())):
            raise click.BadParameter(f"{text!r} is not NAME=AMOUNT, such as abaqus=4200")
        prices[resource_name(match[1])] = float(match[2])
    return prices


@click.command("plan")
@workload_options
@compare_option(",".join(POLICIES))
@click.option(
    "--pool",
    multiple=True,
    callback=pool_sizes,
    metavar="NAME=N,N,...",
    help="The sizes to try. By default, a range around the trace's own use.",
)
@click.option(
    "--max-urgent-wait",
    callback=_length,
    metavar="TIME",
    help="What 95% of urgent jobs may wait at most, such as 5m.",
)
@click.option(
    "--max-delay",
    callback=_length,
    metavar="TIME",
    help="What 95% of long jobs may lose at most, such as 8h.",
)
@click.option(
    "--price", multiple=True, callback=_prices, metavar="NAME=AMOUNT", help="Of a token, a year."
)
@click.option(
    "--handover",
    type=Number(0, 86400),
    metavar="SECONDS",
    help="How long a victim takes to let go. By default, suspend_grace_time and 0.05 s.",
)
@click.option(
    "--overhead",
    type=Number(0, 86400),
    default=0,
    metavar="SECONDS",
    help="How long each job has its cores and tokens beyond its run time, as for an Epilog.",
)
@click.option(
    "--swap-rate",
    type=click.IntRange(1, 10**6),
    default=DEFAULT_SWAP_RATE,
    show_default=True,
    metavar="MB",
    help="How many MB a second a node moves to swap and back, under LendMemory.",
)
@click.option("--html", type=FILE, help="Write the report to this file.")
@click.option("--csv", type=FILE, help="Write a row for each simulation to this file.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON instead of a table.")
def command(**options: Any) -> None:
    """Find how many tokens a trace's jobs need, with the plugin and without it.

    FILE is any trace that `releasable trace` reads; without it, the bundled one is used.
    The jobs are simulated, so this needs no Slurm.
    """
    check_outputs([options["html"], options["csv"]], input_files(options))
    check_listed(options["pool"])
    interrupt_on_termination()
    # Millions of jobs form no cycle, and looking for one would double the time to read them.
    gc.disable()
    with Status() as status:
        document = _study(options, status.show)
    write_plan(document, html=options["html"], csv=options["csv"], as_json=options["as_json"])
    if document["interrupted"]:
        raise click.Abort


def _study(options: dict[str, Any], tell: Callable[[str], None]) -> dict[str, Any]:
    site, window = read_site(options, MAX_NODES), read_window(options)
    trace = Trace(options["file"])
    tell("reading the trace")
    records = read_jobs(trace, options["columns"], options["delimiter"])
    jobs = choose(trace, slimmed(records), window)
    rules = read_rules(options, {name: sizes[-1] for name, sizes in options["pool"].items()})
    plan = outline_plan(trace, jobs, site, rules)
    if options["fifo"]:
        plan.site.settings["SchedulerType"] = "sched/builtin"
    targets = Targets(options["max_urgent_wait"], options["max_delay"], options["price"])
    question = Question(
        options["compare"],
        options["pool"],
        targets,
        options["handover"],
        options["overhead"],
        options["swap_rate"],
    )
    return Study(trace, plan, question).run(jobs, ensure_program(tell), tell)
