"""`releasable run`: run scenarios on real clusters."""

import json
import os
import time
from pathlib import Path

import click

from slurm_releasable import bundled
from slurm_releasable.cli._status import Status, interrupt_on_termination
from slurm_releasable.cluster.backend import NAMES, choose_backend
from slurm_releasable.errors import InputError
from slurm_releasable.scenario import results
from slurm_releasable.scenario.load import find_files, load_file
from slurm_releasable.scenario.model import Scenario
from slurm_releasable.scenario.runner import TRACKERS, Outcome, Runner

_FILE = click.Path(dir_okay=False, path_type=Path)
_FOLDER = click.Path(file_okay=False, path_type=Path)


def _scenarios(paths: tuple[Path, ...], only: tuple[str, ...]) -> list[Scenario]:
    files = find_files(paths or [bundled.demo_scenario()])
    found = [scenario for file in files for scenario in load_file(file)]
    chosen = [each for each in found if all(word in each.label for word in only)]
    if not chosen:
        raise InputError(f"no scenario's label holds {' and '.join(only)}; --list shows them")
    return chosen


def _check_writable(path: Path | None) -> None:
    """Before the run, so that its results are not lost."""
    if path:
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"cannot make its folder: {error.strerror}", path) from None
        if not os.access(path if path.exists() else path.parent, os.W_OK):
            raise InputError("cannot be written", path)


@click.command()
@click.argument("paths", nargs=-1, type=click.Path(path_type=Path))
@click.option("--select", type=click.Choice(["releasable", "stock"]), help="Force this plugin.")
@click.option("--sanitizer", type=click.Choice(["asan", "valgrind"]), help="Run slurmctld in it.")
@click.option("--backend", "kind", type=click.Choice(NAMES), help="Containers, or with cgroup v2.")
@click.option("--proctrack", type=click.Choice(TRACKERS), help="Force this process tracker.")
@click.option("--slurm-prefix", type=_FOLDER, help="Use the Slurm installed here, with no Docker.")
@click.option("--slurm-source", type=_FOLDER, help="The configured tree that it was built from.")
@click.option("-k", "only", multiple=True, metavar="TEXT", help="Only labels that hold the text.")
@click.option("-j", "--jobs", type=click.IntRange(1, 64), help="Clusters side by side.")
@click.option("--keep", is_flag=True, help="Leave each cluster running.")
@click.option("--list", "list_only", is_flag=True, help="Check the files and list the scenarios.")
@click.option(
    "--logs", type=click.Path(file_okay=False, path_type=Path), help="Save all logs here."
)
@click.option("--junit", type=_FILE, help="Write JUnit XML.")
@click.option("--html", type=_FILE, help="Write a page with each scenario's timeline.")
@click.option("--json", "as_json", is_flag=True, help="Print the results as JSON.")
@click.option("-v", "--verbose", is_flag=True, help="Print each step as it begins.")
def command(
    paths: tuple[Path, ...],
    select: str | None,
    sanitizer: str | None,
    kind: str | None,
    proctrack: str | None,
    slurm_prefix: Path | None,
    slurm_source: Path | None,
    only: tuple[str, ...],
    jobs: int | None,
    keep: bool,
    list_only: bool,
    logs: Path | None,
    junit: Path | None,
    html: Path | None,
    as_json: bool,
    verbose: bool,
) -> int:
    """Run scenario files, or folders of them, each on a real Slurm cluster.

    With no path, run the bundled demo. The logs of a failure go to ./releasable-logs.
    """
    forced = {key: value for key, value in (("select", select), ("sanitizer", sanitizer)) if value}
    scenarios = [each.with_cluster(**forced) for each in _scenarios(paths, only)]
    if list_only:
        labels = [each.label for each in scenarios]
        click.echo(json.dumps(labels) if as_json else "\n".join(labels))
        return 0
    if keep and slurm_prefix:
        raise InputError("--keep needs Docker: a local cluster ends with its run; try --logs")
    _check_writable(junit)
    _check_writable(html)

    interrupt_on_termination()
    began = time.monotonic()
    with Status(verbose) as status:

        def report(outcome: Outcome) -> None:
            status.done(outcome.scenario.label, results.outcome_text(outcome), err=as_json)

        backend = choose_backend(slurm_prefix, slurm_source, status.show, kind, logs)
        runner = Runner(backend, keep=keep, always_save_logs=bool(logs), proctrack=proctrack)
        runner.logs = logs or runner.logs
        runner.on_progress = lambda scenario, text: status.show(text, scenario.label)
        outcomes = runner.run_all(scenarios, jobs or backend.clusters_at_once(), report)

    if junit:
        results.write_junit(junit, outcomes)
    if html:
        results.write_html(html, outcomes)
    if as_json:
        click.echo(json.dumps(results.as_json(outcomes), indent=2))
    else:
        totals = results.summary(outcomes, time.monotonic() - began)
        click.echo("\n" + "\n\n".join([*results.comparisons(outcomes), totals]))
    statuses = {outcome.status for outcome in outcomes}
    return 1 if "failed" in statuses else 2 if "error" in statuses else 0
