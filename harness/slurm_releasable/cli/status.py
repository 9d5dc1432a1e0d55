"""`releasable status`: where the tokens are, and who waits for whom."""

import json
import re
import time
from dataclasses import asdict
from pathlib import Path

import click

from slurm_releasable.errors import ReleasableError
from slurm_releasable.site.metrics import prometheus_text
from slurm_releasable.site.metrics_file import publish
from slurm_releasable.site.status import cluster_status, job_status
from slurm_releasable.site.status_output import jobs_text, status_text


@click.command("status")
@click.argument("job", required=False)
@click.option("--json", "as_json", is_flag=True, help="Print JSON, one line for each look.")
@click.option("--prometheus", is_flag=True, help="Print metrics in Prometheus's text format.")
@click.option(
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="With --prometheus, replace this file in one step, as node_exporter needs.",
)
@click.option("--watch", is_flag=True, help="Look again and again, until interrupted.")
@click.option(
    "--interval",
    type=click.FloatRange(0.1, 86400),
    default=5,
    metavar="SECONDS",
    help="Time between looks with --watch. Default: 5.",
)
def command(
    job: str | None,
    as_json: bool,
    prometheus: bool,
    output: Path | None,
    watch: bool,
    interval: float,
) -> None:
    """Show each resource's tokens and who waits for whom, or explain one JOB.

    For a JOB that waits, such as 123 or 123_4, it names the jobs that it waits for and the latest
    time that their time limits allow.
    """
    if prometheus and (as_json or job):
        raise click.UsageError("--prometheus goes with neither --json nor a job")
    if output and not prometheus:
        raise click.UsageError("--output needs --prometheus")
    if job is not None and not re.fullmatch(r"\d+([_+]\d+)?", job):
        raise click.UsageError(f"{job!r} is not a job id, such as 123 or 123_4")

    def look() -> str:
        if job:
            jobs = job_status(job)
            return json.dumps({"version": 1, **asdict(jobs)}) if as_json else jobs_text(jobs)
        status = cluster_status(with_outlook=not prometheus)
        if as_json:
            return json.dumps({"version": 1, **asdict(status)})
        return prometheus_text(status) if prometheus else status_text(status)

    def show(text: str) -> None:
        if output:
            publish(output, f"{text}\n")
            return
        if watch and not as_json:
            click.clear()
        click.echo(text)

    if not watch:
        show(look())
    while watch:
        try:
            show(look())
        except ReleasableError as error:
            click.echo(f"releasable: {error}", err=True)
        time.sleep(interval)
