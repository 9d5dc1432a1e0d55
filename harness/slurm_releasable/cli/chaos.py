"""`releasable chaos`: random jobs and faults, held to the promises."""

import json
import secrets
import shlex
from pathlib import Path

import click

from slurm_releasable.chaos.pacing import with_pauses
from slurm_releasable.chaos.plan import MAX_SECONDS, make_plan
from slurm_releasable.chaos.play import Result, play
from slurm_releasable.cli._status import Status, interrupt_on_termination
from slurm_releasable.cluster.backend import NAMES, choose_backend
from slurm_releasable.scenario.results import outcome_text
from slurm_releasable.scenario.runner import TRACKERS, Runner
from slurm_releasable.scenario.values import seconds

_FOLDER = click.Path(file_okay=False, path_type=Path)
_TOTALS = (
    "{handovers} handovers, {rollbacks} rollbacks, {faults} faults, {troubles} troubles, "
    "{commands} operator commands, {jobs} submissions"
)


def _duration(context: click.Context, option: click.Parameter, text: str) -> float:
    try:
        value = seconds(text)
    except ValueError:
        raise click.BadParameter(f"{text!r} is no duration such as 90, 10m or 1:30") from None
    if not 0 < value <= MAX_SECONDS:
        raise click.BadParameter(f"it must be above 0 and at most {MAX_SECONDS} s; use more seeds")
    return value


def _text(result: Result, options: list[str]) -> str:
    lines = [outcome_text(result.outcome), _TOTALS.format(**result.as_json())]
    if result.saved:
        again = shlex.join(["releasable", "run", *options, str(result.saved)])
        lines.append(f"To play it again: {again}")
    return "\n".join(lines)


@click.command()
@click.option("--seed", type=int, help="Decides the cluster and every action; default: random.")
@click.option(
    "--duration",
    default="60",
    callback=_duration,
    metavar="TIME",
    show_default=True,
    help="How long to act before the drain, such as 90, 10m or 1:30.",
)
@click.option(
    "--pause",
    type=click.IntRange(0, 60),
    default=0,
    metavar="SECONDS",
    help="Also wait this long after each submission. An emulated cluster needs about 8.",
)
@click.option("--sanitizer", type=click.Choice(["asan", "valgrind"]), help="Run slurmctld in it.")
@click.option("--backend", "kind", type=click.Choice(NAMES), help="Containers, or with cgroup v2.")
@click.option("--proctrack", type=click.Choice(TRACKERS), help="Force this process tracker.")
@click.option("--slurm-prefix", type=_FOLDER, help="Use the Slurm installed here, with no Docker.")
@click.option("--slurm-source", type=_FOLDER, help="The configured tree that it was built from.")
@click.option("--keep", is_flag=True, help="Leave the cluster running.")
@click.option("--logs", type=_FOLDER, help="Save all logs here.")
@click.option("--print", "print_only", is_flag=True, help="Print the scenario; start nothing.")
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
@click.option("-v", "--verbose", is_flag=True, help="Print each step as it begins.")
def command(
    seed: int | None,
    duration: float,
    pause: int,
    sanitizer: str | None,
    kind: str | None,
    proctrack: str | None,
    slurm_prefix: Path | None,
    slurm_source: Path | None,
    keep: bool,
    logs: Path | None,
    print_only: bool,
    as_json: bool,
    verbose: bool,
) -> int:
    """Throw random jobs, commands and faults at a real Slurm cluster, and check the promises.

    A failure is saved in ./releasable-logs as a scenario that `releasable run` plays again.
    """
    seed = secrets.randbelow(10**6) if seed is None else seed
    plan = make_plan(seed, duration, sanitizer, lends_memory=proctrack == "cgroup_releasable")
    plan = with_pauses(plan, pause)
    if print_only:
        click.echo(plan.text(), nl=False)
        return 0
    interrupt_on_termination()
    with Status(verbose) as status:
        backend = choose_backend(slurm_prefix, slurm_source, status.show, kind, logs)
        runner = Runner(backend, keep=keep, always_save_logs=bool(logs), proctrack=proctrack)
        runner.logs = logs or runner.logs
        result = play(plan, runner, lambda text: status.show(text, f"seed {plan.seed}"))
    options = {
        "--backend": kind,
        "--proctrack": proctrack,
        "--slurm-prefix": slurm_prefix,
        "--slurm-source": slurm_source,
    }
    text = _text(result, [str(word) for pair in options.items() if pair[1] for word in pair])
    click.echo(json.dumps(result.as_json(), indent=2) if as_json else text)
    return {"passed": 0, "failed": 1}.get(result.outcome.status, 2)
