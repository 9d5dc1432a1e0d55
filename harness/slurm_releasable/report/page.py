"""Runs as one self-contained HTML page."""

import os
from collections.abc import Sequence
from importlib import resources
from pathlib import Path
from typing import Any

import jinja2

from slurm_releasable.report.export import write_text
from slurm_releasable.report.model import Run
from slurm_releasable.report.totals import comparison_rows, tokens_in_use, warnings
from slurm_releasable.slurm.record import SUSPEND_CAUSES

# With more runs than this, as from a folder of scenarios, the table has a row for each.
_MOST_COLUMNS = 4


def write_page(
    path: str | os.PathLike[str],
    runs: Sequence[Run],
    *,
    title: str,
    notes: Sequence[str] = (),
) -> None:
    write_text(Path(path), render_page(runs, title=title, notes=notes))


def render_page(runs: Sequence[Run], *, title: str, notes: Sequence[str] = ()) -> str:
    assets = resources.files(__package__) / "assets"
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    template = environment.from_string((assets / "page.html.j2").read_text("utf-8"))
    table = [["", *(run.label for run in runs)]]
    table += [[heading, *cells] for heading, cells in comparison_rows(runs)]
    causes = {each.cause for run in runs for each in run.preemptions}
    return template.render(
        title=title,
        table=table if len(runs) <= _MOST_COLUMNS else list(zip(*table, strict=True)),
        notes=[*notes, *(f"{run.label}: {note}" for run in runs for note in run.notes)],
        warnings=[f"{run.label}: {warning}" for run in runs for warning in warnings(run)],
        causes={cause: text for cause, text in SUSPEND_CAUSES.items() if cause in causes},
        # Replays of one trace share their jobs and their time axis; scenarios do not.
        data={"compared": all(run.fidelity for run in runs), "runs": [_drawn(run) for run in runs]},
        style=(assets / "page.css").read_text("utf-8"),
        script=(assets / "page.js").read_text("utf-8"),
    )


def _drawn(run: Run) -> dict[str, Any]:
    return {
        "label": run.label,
        "length": run.length,
        "origin": run.origin,
        "pools": [
            {
                "name": name,
                "size": size,
                "steps": [[round(time, 2), used] for time, used in tokens_in_use(run, name)],
            }
            for name, size in run.pools.items()
        ],
        "preemptions": [
            [round(each.time, 2), each.victim, each.preemptor, each.action, each.cause]
            for each in run.preemptions
        ],
        "jobs": [
            {
                "id": job.id,
                "name": job.name,
                "user": job.user,
                "partition": job.partition,
                "urgent": job.urgent,
                "cpus": job.cpus,
                "tokens": job.tokens,
                "state": job.state,
                "spans": [[s.activity, round(s.start, 2), round(s.end, 2)] for s in job.spans],
            }
            for job in run.jobs
        ],
    }
